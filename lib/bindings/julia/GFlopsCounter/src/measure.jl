# Runs code between the library's calls. Those must come from one thread, so the task is kept on its
# thread meanwhile; and they come in pairs, whatever is thrown.

function pin_task()
    was_pinned = current_task().sticky
    current_task().sticky = true
    return was_pinned
end

compile_time() = Base.cumulative_compile_time_ns()[1]

const NO_REGION = Ptr{UInt8}(0)  # in place of a name

function enter(name::Union{String,Ptr{UInt8}}, source::LineNumberNode)
    site = site_of(source)
    name isa String && '\0' in name && throw(ArgumentError("a region's name cannot contain NUL"))
    Base.cumulative_compile_timing(true)
    state = (pin_task(), compile_time())
    @ccall libgflops.gflops_trace_start(name::Cstring, site::Ptr{Cvoid})::Cvoid
    return state
end

# Gives whether Julia has compiled anything since `enter`.
function leave(name::Union{String,Ptr{UInt8}}, (was_pinned, compiled)::Tuple{Bool,UInt64}, counts)
    @ccall libgflops.gflops_trace_stop(name::Cstring, counts::Ptr{RawCounts})::Cvoid
    current_task().sticky = was_pinned
    Base.cumulative_compile_timing(false)
    return compile_time() != compiled
end

const COMPILING_REGIONS = Set{String}()

function leave_region(name::String, state::Tuple{Bool,UInt64})
    leave(name, state, C_NULL) && @lock SITES_LOCK push!(COMPILING_REGIONS, name)
    return nothing
end

# Not at once, since that would add to the regions around them.
function warn_of_compiling_regions()
    isempty(COMPILING_REGIONS) && return
    names = join(repr.(sort!(collect(COMPILING_REGIONS))), ", ")
    println(stderr, "gflops: Julia compiled code inside ", names, ", whose flop and time include ",
            "that. To avoid it, put regions inside functions, or run their code once beforehand.")
end

# To the compiler, this may read and change all memory.
@inline clobber() = Base.llvmcall("""call void asm sideeffect "", "~{memory}"()\nret void""",
                                  Cvoid, Tuple{})

# The function is read from memory each time, so nothing that it has captured is a constant.
@noinline function run_many(box::Base.RefValue, runs::UInt64)
    for _ in 1:runs
        clobber()
        Base.donotdelete(box[]())
    end
end

# The library pairs starts and stops by thread, so tasks that count on one thread get each other's.
const OPEN_COUNTS = IdDict{Vector{String},Task}()  # by their doubts

function open_count(doubts::Vector{String})
    @lock SITES_LOCK begin
        for (others, task) in OPEN_COUNTS
            if task !== current_task() && Threads.threadid(task) == Threads.threadid()
                push!(doubts, "interleaved")
                push!(others, "interleaved")
            end
        end
        OPEN_COUNTS[doubts] = current_task()
    end
end

# Calling this compiles all that inference can see from it. What is dispatched at run time, such as a
# task's body, is compiled as it is met, and Julia has no hook that could pause the count meanwhile.
@noinline function count_once(box::Base.RefValue, source::LineNumberNode)
    counts, doubts = Ref{RawCounts}(), String[]
    state = enter(NO_REGION, source)
    value = try
        open_count(doubts)
        result = box[]()
        Base.donotdelete(result)  # or its arithmetic could move past the end of the count
        result
    finally
        leave(NO_REGION, state, counts) && push!(doubts, "compiled")
        @lock SITES_LOCK delete!(OPEN_COUNTS, doubts)
    end
    return Counts(counts, value, unique(doubts))
end

function count_ops(code, name::String, source::LineNumberNode)
    counts = count_once(Ref(code), source)
    for doubt in getfield(counts, :doubts)
        @warn "The count of $name is not exact: $(DOUBTS[doubt])." _file = nothing _module = nothing
    end
    return counts
end

@noinline function allocations_of(box::Base.RefValue)
    before = Base.gc_num()
    run_many(box, UInt64(1))
    change = Base.GC_Diff(Base.gc_num(), before)
    return Base.gc_alloc_count(change), change.allocd
end

function run_batches(engine::Ptr{Cvoid}, box::Base.RefValue)
    while (runs = @ccall libgflops.gflops_bench_next(engine::Ptr{Cvoid})::UInt64) != 0
        run_many(box, runs)
    end
end

function finish(engine::Ptr{Cvoid}, allocs::Int, bytes::Int)
    @ccall libgflops.gflops_bench_set_allocs(engine::Ptr{Cvoid}, allocs::Cdouble, bytes::Cdouble)::Cvoid
    return printed() do stream
        @ccall libgflops.gflops_bench_finish(engine::Ptr{Cvoid}, stream::Ptr{Cvoid})::RawResult
    end
end

known(figure::Float64) = isnan(figure) ? missing : figure

function bench(code, name::String, source::LineNumberNode)
    box = Ref(code)
    allocations_of(box)  # compiles what it meets
    allocs, bytes = allocations_of(box)
    site = site_of(source)
    was_pinned = pin_task()
    # The engine keeps the name's address.
    found, line = GC.@preserve name begin
        engine = @ccall libgflops.gflops_bench_auto_begin(name::Cstring, site::Ptr{Cvoid},
                                                          C_NULL::Ptr{Cvoid})::Ptr{Cvoid}
        try
            engine == C_NULL && throw(OutOfMemoryError())
            run_batches(engine, box)
            finish(engine, allocs, bytes)
        finally
            @ccall libgflops.gflops_bench_free(engine::Ref{Ptr{Cvoid}})::Cvoid
            current_task().sticky = was_pinned
        end
    end
    println(line)
    counts = Counts(Ref(found.counts), nothing, String[])
    return Result(known(found.gflops), known(found.peak_percent), known(found.seconds), counts.flop,
                  allocs, bytes, counts)
end

# So that a region inside another has nothing of ours to compile.
precompile(enter, (String, LineNumberNode))
precompile(leave_region, (String, Tuple{Bool,UInt64}))
