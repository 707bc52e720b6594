"""
Counts the floating-point operations that the CPU executes, in Julia's code and in the libraries
that it calls, on all threads. See [`@count_ops`](@ref), [`@gflops`](@ref) and [`@region`](@ref).
"""
module GFlopsCounter

export @count_ops, @gflops, @region

include("library.jl")
include("counts.jl")
include("measure.jl")
include("macros.jl")

end
