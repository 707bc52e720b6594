/* Reading the environment. getenv can crash while another thread calls setenv, so a thread that
 * works behind the host's back reads a copy. */
#ifndef GFLOPS_BASE_ENVIRONMENT_H
#define GFLOPS_BASE_ENVIRONMENT_H

/* A variable's value; NULL when it is unset, or the program is setuid. */
const char *gflops_environment_get(const char *name);

/* The environment as it is now, in one block from malloc. NULL when out of memory. */
char **gflops_environment_copy(void);

/* Has the calling thread read this copy from now on, or the real one again after NULL. */
void gflops_environment_use(char *const *copy);

#endif
