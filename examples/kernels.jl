# Counts and times Julia's own code and BLAS.
#
#   JULIA_LOAD_PATH=$(pkg-config --variable=juliadir gflops): julia kernels.jl

using GFlopsCounter, LinearAlgebra

function axpy!(y, a, x)
    @inbounds @simd for i in eachindex(x, y)
        y[i] += a * x[i]
    end
    return y
end

x, y = rand(1000), rand(1000)

counts = @count_ops axpy!($y, 0.5, $x)
println("axpy!: $(counts.flop) flop")
println(counts)
println("evalpoly: $((@count_ops evalpoly(0.5, (1.0, 2.0, 3.0, 4.0))).flop) flop")

@gflops sum($x)
@gflops dot($x, $y)

function least_squares(a, b)
    left, right = @region "normal equations" (a'a, a'b)
    return @region "solve" cholesky(left) \ right
end

least_squares(rand(1000, 200), y)
