"""
What the CPU executed: `flop`; `integer_ops`; each counter, such as `add64` or `fma32`; `flop_scalar`
to `flop_v512`; and `ops`, a `Dict` of the counters that are not zero. `incomplete` lists the reasons
why the count may be wrong, and the figures are `missing` if nothing could be counted. `value` is
what the expression gave. `==` compares the counters.
"""
struct Counts
    raw::Base.RefValue{RawCounts}
    value::Any
    doubts::Vector{String}
end

# Reasons that only Julia knows of.
const DOUBTS = Dict(
    "compiled" => "it includes Julia's compiler. Write \$ before global variables, or put the code " *
                  "in a function and call that once beforehand",
    "interleaved" => "another task counted on the same thread meanwhile")

raw(counts::Counts) = getfield(counts, :raw)

function members(counts::Counts)
    found = Dict{Symbol,Int}()
    count = Ref{UInt64}()
    while true
        name = @ccall libgflops.gflops_counts_member(raw(counts)::Ref{RawCounts},
                                                     length(found)::Csize_t, count::Ref{UInt64})::Cstring
        name == C_NULL && return found
        found[Symbol(unsafe_string(name))] = count[]
    end
end

function reasons(counts::Counts)
    found = copy(getfield(counts, :doubts))
    bits = Ref(UInt32(raw(counts)[][1] >> 32))
    while (key = @ccall libgflops.gflops_incomplete_next(bits::Ref{UInt32})::Cstring) != C_NULL
        push!(found, unsafe_string(key))
    end
    return found
end

function figures(counts::Counts)
    found = members(counts)
    found[:flop] = @ccall libgflops.gflops_flop(raw(counts)::Ref{RawCounts})::UInt64
    found[:integer_ops] = @ccall libgflops.gflops_integer_ops(raw(counts)::Ref{RawCounts})::UInt64
    return found
end

is_counter(name::Symbol) = !occursin("flop", string(name))

function Base.getproperty(counts::Counts, name::Symbol)
    name === :value && return getfield(counts, :value)
    name === :incomplete && return reasons(counts)
    name === :ops && return filter(((key, n),) -> n > 0 && is_counter(key), members(counts))
    found = figures(counts)
    haskey(found, name) || error("Counts has no counter $name; they are named as fma64 is")
    is_blind = !isdisjoint(reasons(counts), ("no-tracer", "no-macros"))
    return is_blind && all(iszero, values(found)) ? missing : found[name]
end

Base.propertynames(counts::Counts) = (:value, :incomplete, :ops, keys(figures(counts))...)
Base.:(==)(a::Counts, b::Counts) = isequal(a.flop, b.flop) && a.ops == b.ops
Base.hash(counts::Counts, seed::UInt) = hash(counts.ops, seed)

function Base.show(io::IO, counts::Counts)
    _, table = printed() do stream
        @ccall libgflops.gflops_counts_print(stream::Ptr{Cvoid}, raw(counts)::Ref{RawCounts})::Cint
    end
    print(io, table, ("\nNot exact: $(DOUBTS[doubt])." for doubt in getfield(counts, :doubts))...)
end

"""
The figures of one run of a benchmark. `seconds` is the least time, and the allocations are those of
Julia's collector. An unknown figure is `missing`.
"""
struct Result
    gflops::Union{Float64,Missing}
    peak_percent::Union{Float64,Missing}
    seconds::Union{Float64,Missing}
    flop::Union{Int,Missing}
    allocs::Int
    alloc_bytes::Int
    counts::Counts
end

function Base.show(io::IO, result::Result)
    shown = (:gflops, :peak_percent, :seconds, :flop)
    print(IOContext(io, :compact => true), "Result",
          NamedTuple{shown}(map(name -> getfield(result, name), shown)))
end
