/* Built twice: as a library that is on no path, and as a HIP runtime that needs it. */
#ifdef NEEDS_PRIVATE
int private_call(void);
int hipInit(void) { return private_call(); }
#else
int private_call(void) { return 0; }
#endif
