# The Julia package from inside. Run it with two threads or more.

using GFlopsCounter, LinearAlgebra, Test

BLAS.set_num_threads(1)

function additions(x, n)
    s = x
    for _ in 1:n
        s += x
    end
    return s
end

x, zero_at_first = ones(1000), zeros(1000)
const calls = Ref(0)
noted(x) = (calls[] += 1; additions(x, 10))

@testset "GFlopsCounter" begin
    @testset "counts" begin
        counts = @count_ops additions(0.5, 1000)
        @test (counts.flop, counts.add64, counts.flop_scalar, counts.value) == (1000, 1000, 1000, 500.5)
        @test (counts.ops, counts.incomplete) == (Dict(:add64 => 1000), [])
        @test counts == @count_ops additions($(sqrt(2.0) / 3), 1000)
        @test (@count_ops additions(1.0f0, 7)).add32 == 7
        @test occursin("Flop Counter: 1000 flop", replace(repr(counts), "," => ""))
        @test_throws ErrorException counts.add65
        # Vector code adds up its lanes as well.
        @test 999 <= (@count_ops sum($x)).flop <= 1100
        @test 2000 <= (@count_ops dot($x, $x)).flop <= 2100
        @test (@count_ops length($x)).flop == 0
    end

    @testset "nothing is folded" begin
        @test (@count_ops evalpoly(0.5, (1.0, 2.0, 3.0, 4.0))).flop == 6
        @test (@count_ops 1.0 + 2.0 * 3.0).flop == 2
        @test (@count_ops y = 1.0 + 2.0).flop == 1
        @test (@count_ops sqrt(2)).sqrt64 == 1
        @test (@count_ops 3.0^2).flop == 1
        @test (@count_ops sum($([1.0, 2.0]); init = 1.0)).value == 4
    end

    @testset "compilation is not counted" begin
        @test (@count_ops noted(x[1])).flop == 10
        calls[] = 0
        @test (@count_ops noted(1.0f0)).flop == 10
        @test calls[] == 1
        @test (@test_logs @count_ops zero_at_first .+= 2.0 .* x).flop == 2000
        @test all(==(2), zero_at_first)
        @test (@test_logs @count_ops @. zero_at_first = 2 * x + 1).flop == 2000
        @test (@test_logs @count_ops y = [3v for v in x]).flop == 1000
    end

    @testset "code runs once, even if Julia compiles meanwhile" begin
        unknown = Any[y -> noted(y)]
        calls[] = 0
        counts = @test_logs (:warn, r"includes Julia's compiler") @count_ops $unknown[1](1.0)
        @test (calls[], counts.incomplete) == (1, ["compiled"])
        @test occursin("Not exact", repr(counts))
        @test (@test_logs @count_ops $unknown[1](1.0)).flop == 10
    end

    @testset "the expression keeps its meaning" begin
        @test (@count_ops ccall(:sqrt, Float64, (Float64,), 4.0)).value == 2
        @test (@count_ops (a = 1.0, x)).value == (a = 1.0, x = x)
    end

    @testset "threads, tasks and the collector" begin
        spread() = foreach(wait, [Threads.@spawn(additions(rand(Bool) ? 1.0 : 2.0, 1000)) for _ in 1:8])
        spread()
        @test (@count_ops spread()).add64 == 8000
        function yielding(y)
            for _ in 1:100
                wait(Threads.@spawn nothing)
                y = additions(y, 10)
            end
            return y
        end
        yielding(1.0)
        counts, is_pinned = fetch(Threads.@spawn (@count_ops(yielding(1.0)), current_task().sticky))
        @test (counts.add64, counts.incomplete, is_pinned) == (1000, [], false)
        doubts() = (@count_ops yield()).incomplete
        @test doubts() == []
        both = Base.CoreLogging.with_logger(Base.CoreLogging.NullLogger()) do
            fetch.([@async(doubts()) for _ in 1:2])
        end
        @test all(in.("interleaved", both))
        collecting(y) = (GC.gc(false); additions(y, 1000))
        @test (@count_ops collecting(1.0)).flop == 1000
    end

    @testset "exceptions and regions" begin
        @test_throws DomainError @count_ops sqrt(-1.0)
        @test_throws DomainError @gflops sqrt(-1.0)
        @test_throws DomainError @region "failed" sqrt(-x[1])
        @test_throws ArgumentError @region "a\0b" 1
        function nested(x)
            @region "outer" y = additions((@region "inner $(length(x))" additions(x[1], 30)), 12)
            return y
        end
        @region "compiling" Any[y -> 2y][1](1.0)
        @test nested(x) == 31 * 13
        @test isempty((@count_ops additions(1.0, 1)).incomplete)
    end

    @testset "benchmarks" begin
        result = @gflops additions(1.0, 1000)
        @test (result.flop, result.allocs) == (1000, 0)
        @test result.gflops ≈ 1000 / result.seconds / 1e9
        @test (@gflops $x .+ 1.0).alloc_bytes >= sizeof(x)
    end
end
