/* A shared library without the entry point. With UNRESOLVED, it needs a symbol that nobody has. */

#ifdef UNRESOLVED
int missing_function(void);
int answer(void) { return missing_function(); }
#else
int answer(void) { return 1; }
#endif
