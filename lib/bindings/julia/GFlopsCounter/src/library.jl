# libgflops: where it is, and the structs of <gflops/binding.h>, whose layouts never change.

const SONAME = "libgflops.so.0"
const RawCounts = NTuple{176,UInt64}

struct RawResult
    gflops::Float64
    peak_percent::Float64
    seconds::Float64
    rest::NTuple{29,UInt64}
    counts::RawCounts
end

struct Site
    file::Ptr{UInt8}
    line::UInt32
    incomplete::UInt32
    team_level::Ptr{Cvoid}
end

global libgflops::String = ""

# An installed package knows its library, even if the prefix has moved. One from a checkout takes
# the checkout's build, or else the library of the command on the PATH, or the system's.
function library_paths()
    package = dirname(@__DIR__)
    record = joinpath(package, "installed.txt")
    if isfile(record)
        configured, library = readlines(record)
        return [normpath(package, relpath(library, configured)), library]
    end
    paths = [normpath(package, "../../../../build/lib", SONAME)]
    command = Sys.which("gflops")
    if command !== nothing
        prefix = dirname(dirname(realpath(command)))
        folders = ["lib", "lib64", "lib/$(Sys.ARCH)-linux-gnu"]
        pythons = isdir("$prefix/lib") ? filter(startswith("python3"), readdir("$prefix/lib")) : []
        append!(folders, "lib/$python/site-packages/gflops/native/lib" for python in pythons)
        append!(paths, joinpath(prefix, folder, SONAME) for folder in folders)
    end
    return paths
end

function __init__()
    paths = library_paths()
    global libgflops = get(filter(isfile, paths), 1, SONAME)
    handle = try
        Libc.Libdl.dlopen(libgflops)
    catch problem
        error("GFlopsCounter cannot load libgflops: ", sprint(showerror, problem),
              "\nInstall gflops, and put its command on the PATH.")
    end
    @ccall libgflops.gflops_binding_start()::Cvoid
    # The collector computes too, at times that no program controls.
    pause, resume = (Libc.Libdl.dlsym(handle, f) for f in (:gflops_trace_pause, :gflops_trace_resume))
    @ccall jl_gc_set_cb_pre_gc(pause::Ptr{Cvoid}, true::Cint)::Cvoid
    @ccall jl_gc_set_cb_post_gc(resume::Ptr{Cvoid}, true::Cint)::Cvoid
    atexit(warn_of_compiling_regions)
end

const SITES = Dict{LineNumberNode,Base.RefValue{Site}}()
const SITES_LOCK = ReentrantLock()

# The library keeps the address. Neither symbols nor what SITES holds are ever freed or moved.
function site_of(source::LineNumberNode)
    site = @lock SITES_LOCK get!(SITES, source) do
        obstacle = @ccall libgflops.gflops_trace_obstacle()::Cstring
        obstacle == C_NULL || @warn "Nothing can be counted: $(unsafe_string(obstacle))" maxlog = 1
        file = Base.unsafe_convert(Ptr{UInt8}, something(source.file, :none)::Symbol)
        Ref(Site(file, source.line, 0, C_NULL))
    end
    return pointer_from_objref(site)
end

# Gives what the function returns, and what it has printed to the C stream that it is given.
function printed(print_to)
    place = Ptr{UInt}(Libc.calloc(2, sizeof(UInt)))  # the text's address and length
    stream = place == C_NULL ? C_NULL :
             @ccall open_memstream(place::Ptr{UInt}, (place + sizeof(UInt))::Ptr{UInt})::Ptr{Cvoid}
    stream == C_NULL && throw(OutOfMemoryError())
    result = print_to(stream)
    @ccall fclose(stream::Ptr{Cvoid})::Cint
    start = Ptr{UInt8}(unsafe_load(place))
    text = rstrip(unsafe_string(start))
    Libc.free(start)
    Libc.free(place)
    return result, String(text)
end
