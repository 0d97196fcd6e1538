/* The name in a C++ function's signature. */
#ifndef PROFR_RECORD_SIGNATURE_H
#define PROFR_RECORD_SIGNATURE_H

/* Turns GCC's or Clang's __PRETTY_FUNCTION__ into ns::Class::method, leaving out types, template
 * arguments and unnamed scopes, so that both compilers give one name. A lambda is outer::(lambda).
 * `name` has room for `signature`, and gets all of it if no name is found there. */
void profr_signature_shorten(const char *signature, char *name);

#endif
