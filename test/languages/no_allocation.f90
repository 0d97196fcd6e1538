! Prints the allocations in 1,000 rounds of calls, and in one deliberate allocation.
program no_allocation
    use, intrinsic :: iso_c_binding, only: c_int, c_null_ptr
    use profreduce
    implicit none
    interface
        integer(c_int) function allocations() bind(c)
            import
        end function
    end interface
    character(5000) :: long_name = repeat("x", 4000)
    character(:), allocatable, volatile :: copy
    integer :: round, before, after

    call prof_init()
    call mark("short   ")
    call mark(long_name)
    before = allocations()
    do round = 1, 1000
        call mark("short   ")
        call mark(long_name)
    end do
    after = allocations()
    copy = long_name
    round = allocations()
    print *, after - before, round - after
    call prof_finalize()
contains
    subroutine mark(name)
        character(*), intent(in) :: name
        call prof_start(name)
        call prof_start(name, 7)
        call prof_count(name, 1)
        call prof_stop(name, 7)
        call prof_stop(name)
        call prof_stream_start(name, c_null_ptr)
        call prof_stream_stop(name, c_null_ptr)
        if (prof_calls(name) < 2 .or. prof_total(name) < prof_last(name)) error stop "queries"
    end subroutine
end program
