! Heat flows along a rod. One region declares its flop, and the tracer counts the other's.
!
!   gfortran -O2 -fopenmp heat.f90 $(pkg-config --cflags --libs gflops) && ./a.out
program heat
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use gflops_f
  implicit none
  integer, parameter :: n = 20000, steps = 50
  real(real64) :: u(0:n + 1), next(0:n + 1)
  type(gflops_counts) :: executed
  type(gflops_region) :: declared
  integer :: step

  u = 0
  u(0) = 100
  next = u

  call count_ops_begin("declared")
  do step = 1, steps
    call advance()
  end do
  call gflops_tally(gflops_add64, 2_int64 * n * steps)
  call gflops_tally(gflops_mul64, 2_int64 * n * steps)
  call count_ops_end("declared")

  call count_ops_auto_begin("traced")
  do step = 1, steps
    call advance()
  end do
  call gflops_keep(u)
  call count_ops_auto_end("traced", executed)

  call gflops_region_get("declared", declared)
  print "(a, i0, a, f0.3)", "declared: ", declared%flop, " flop; u(1) = ", u(1)
  call gflops_counts_print(executed)

contains

  subroutine advance()
    integer :: i
    !$omp parallel do
    do i = 1, n
      next(i) = 0.4_real64 * u(i) + 0.3_real64 * (u(i - 1) + u(i + 1))
    end do
    u = next
  end subroutine

end program
