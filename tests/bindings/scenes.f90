! Each scene is chosen by the first argument, and judged by test_fortran.py.
program scenes
  use, intrinsic :: iso_c_binding, only: c_sizeof
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use gflops_f
  implicit none
  integer, parameter :: n = 1000
  character(len=300) :: scene, name
  real(real64) :: x(n) = 1
  type(gflops_counts) :: counts
  type(gflops_region) :: region
  integer :: i, stat

  call get_command_argument(1, scene)
  select case (scene)
  case ("names")
    do i = 1, 2
      write (name, "(a, i0)") " step ", i
      call count_ops_begin(name)
      call count_ops_end(trim(name))
    end do
    call count_ops_begin(repeat("long", 100))
    call count_ops_begin("")
    call count_ops_end("   ")
    call count_ops_end(repeat("long", 100) // " ")

  case ("silent")
    call count_ops_begin("scale")
    call scale_x()
    call count_ops_end("scale")
    call gflops_region_get("scale", region)
    print "(i0, 1x, l1)", region%flop, region%counts%incomplete /= 0

  case ("declared")
    call count_ops_begin("warm-up")
    call gflops_tally(gflops_div64, 1)
    call count_ops_end("warm-up")
    call gflops_profile_reset()
    call count_ops_begin("outer")
    call count_ops_begin("inner")
    call gflops_tally(gflops_fma64, 3000000000_int64)
    call gflops_tally(gflops_sqrtbf16, 7)
    call gflops_tally(gflops_fmai16, 3)
    call gflops_tally(gflops_other128, 5)
    call gflops_bytes(64)
    call count_ops_end("inner")
    call count_ops_end("outer")
    call gflops_region_get("outer/inner ", region, stat)
    print "(*(i0, 1x))", stat, region%calls, region%flop, region%counts%fma64, &
      region%counts%sqrtbf16, region%counts%other128, region%counts%bytes, region%counts%incomplete
    call gflops_region_get("warm-up", region, stat)
    print "(i0)", stat
    call gflops_profile_write("early.json  ", stat)
    print "(i0)", stat
    call gflops_profile_write("missing/early.json", stat)
    print "(i0)", stat
    print "(*(i0, 1x))", c_sizeof(counts), c_sizeof(region)

  case ("half-declared")
    call count_ops_begin("outer")
    call gflops_tally(gflops_add32, 10)
    call count_ops_begin("inner")
    call scale_x()
    call count_ops_end("inner")
    call count_ops_end("outer")

  case ("mistakes")
    call count_ops_begin("tallies")
    call gflops_tally(gflops_add64, 1)
    call gflops_tally(gflops_add64, -1)
    call gflops_tally(-1, 1)
    call gflops_tally(100000, gflops_add64)
    call count_ops_end("tallies")
    call count_ops_auto_end("never begun", counts)
    call gflops_counts_print(counts)

  case ("traced")
    print "(a)", "before"
    call count_ops_auto_begin("outer  ")
    call count_ops_begin("inner")
    call scale_x()
    call count_ops_end("inner")
    call scale_x()
    call count_ops_auto_end("outer", counts)
    call scale_x()
    call gflops_counts_print(counts)
    print "(*(i0, 1x))", gflops_flop(counts), counts%mul64, counts%flop_scalar, counts%source

  case ("openmp")
    !$omp parallel num_threads(3)
    call count_ops_begin("share")
    call gflops_tally(gflops_mul32, 100)
    call count_ops_end("share")
    !$omp end parallel
    call count_ops_auto_begin("team")
    !$omp parallel do num_threads(3)
    do i = 1, n
      x(i) = x(i) * 3
    end do
    call count_ops_auto_end("team")

  case default
    error stop "no such scene"
  end select

contains

  subroutine scale_x()
    x = x * 3
    call gflops_keep(x)
  end subroutine

end program
