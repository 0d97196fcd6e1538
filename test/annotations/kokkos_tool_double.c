/* A double of an ordinary Kokkos tool, which does not decline fences. */
void kokkosp_push_profile_region(const char *name)
{
    (void)name;
}
