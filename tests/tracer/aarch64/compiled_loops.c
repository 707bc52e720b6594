/* Built by several compilers with several options, each time under another name. It includes
 * nothing, so that a compiler without the target's headers will do. */

static void sum(int n, double *a, double *b)
{
    double total = 0;
    for (int i = 0; i < n; i++)
        total += a[i];
    *b = total;
}

static void horner(int n, double *a, double *b)
{
    double value = 0, x = *b;
    for (int i = 0; i < n; i++)
        value = value * x + a[i];
    *b = value;
}

/* These two go through memory. */
static void cell(int n, double *a, double *b)
{
    for (int i = 0; i < n; i++)
        *(volatile double *)b /= a[i];
}

static void recurrence(int n, double *a, double *b)
{
    for (volatile double *at = a; at < a + n; at++)
        at[1] = *b++ / at[0];
}

static void axpy(int n, double *a, double *b)
{
    for (int i = 0; i < n; i++)
        b[i] += 3 * a[i];
}

static void turn(int n, double *a, double *b)
{
    for (int i = 0; i < n; i++) {
        double real = b[2 * i], imaginary = b[2 * i + 1];
        b[2 * i] = real * a[2 * i] - imaginary * a[2 * i + 1];
        b[2 * i + 1] = real * a[2 * i + 1] + imaginary * a[2 * i];
    }
}

static void column(int n, double *a, double *b)
{
    int width = (int)b[0] + 1;
    for (int i = 0; i < n; i++)
        a[i * width] *= 3;
}

void (*const NAME[])(int, double *, double *) = {sum, horner, cell, recurrence, axpy, turn, column};
