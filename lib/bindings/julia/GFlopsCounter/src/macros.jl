using Base.Meta: isexpr

function capture!(bindings, value)
    name = gensym()
    push!(bindings, :($name = $value))
    return name
end

function interpolate!(bindings, code)
    isexpr(code, :$) && return capture!(bindings, code.args[1])
    (code isa Expr && !isexpr(code, :quote)) || return code
    return Expr(code.head, (interpolate!(bindings, part) for part in code.args)...)
end

# Arguments of calls are captured as if they had a `$`, since a global variable would be dispatched
# on, and a literal folded. An integer may say how to compute, as in `x^2` or `Val(3)`, so only the
# outermost call gives up its integers.
function capture_arguments!(bindings, code, takes_integers = false)
    inner(part, integers = false) = capture_arguments!(bindings, part, integers)
    if code isa AbstractFloat || (code isa Integer && takes_integers) ||
       (code isa Symbol && Base.isidentifier(code))
        return capture!(bindings, code)
    elseif isexpr(code, :call) && code.args[1] in (:ccall, :cglobal)  # whose types are syntax
        return code
    elseif isexpr(code, :macrocall) && code.args[1] === Symbol("@__dot__")
        return inner(macroexpand(Base, code; recursive = false))
    elseif isexpr(code, :parameters) || (isexpr(code, :tuple) && any(isexpr.(code.args, :(=))))
        # Here a bare name is a keyword.
        key = isexpr(code, :tuple) ? :(=) : :kw
        return Expr(code.head, (part isa Symbol ? Expr(key, part, inner(part)) : inner(part)
                                for part in code.args)...)
    elseif isexpr(code, :ref)
        return Expr(:ref, inner(code.args[1]), code.args[2:end]...)
    elseif isexpr(code, :(=)) && (code.args[1] isa Symbol || isexpr(code.args[1], :tuple))
        return Expr(:(=), code.args[1], inner(code.args[2], takes_integers))
    elseif isexpr(code, :generator, 2)  # of which only the collection is evaluated at once
        return Expr(:generator, code.args[1], inner(code.args[2]))
    elseif isexpr(code, (:tuple, :comprehension, :..., Symbol("'"), :.=, :.+=, :.-=, :.*=, :./=))
        return Expr(code.head, map(inner, code.args)...)
    elseif isexpr(code, (:call, :kw)) || (isexpr(code, :.) && isexpr(code.args[end], :tuple))
        integers = takes_integers && isexpr(code, :call) && !(code.args[1] in (:^, :.^))
        arguments = (inner(part, integers && part isa Integer) for part in code.args[2:end])
        return Expr(code.head, code.args[1], arguments...)
    end
    return code
end

function expand(measure, code, source)
    bindings = Expr[]
    name = replace(string(Base.remove_linenums!(deepcopy(code))), r"#= .*? =# " => "", r"\s+" => " ")
    body = capture_arguments!(bindings, interpolate!(bindings, code), true)
    closure = Expr(:let, Expr(:block, bindings...), Expr(:->, :(()), Expr(:block, source, body)))
    return :($measure($(esc(closure)), $name, $(QuoteNode(source))))
end

"""
    @count_ops expression

Runs the expression once and gives its [`Counts`](@ref), which show as a table. `\$x` is evaluated
beforehand, and not counted. If Julia compiles while the expression runs, the count includes that,
and a warning says so.
"""
macro count_ops(code)
    return expand(count_ops, code, __source__)
end

"""
    @gflops expression

Runs the expression many times, prints its rate and percent of peak, and gives a [`Result`](@ref).
`\$x` is evaluated once, beforehand.
"""
macro gflops(code)
    return expand(bench, code, __source__)
end

"""
    @region name expression

Runs the expression in a region of the profile, and gives its value. Regions nest.
"""
macro region(name, code)
    kept = :(local value = $(esc(code)); Base.donotdelete(value); value)
    return quote
        local name = string($(esc(name)))::String
        local state = enter(name, $(QuoteNode(__source__)))
        # Unlike `try`, this opens no scope, so the expression's assignments last.
        $(Expr(:tryfinally, kept, :(leave_region(name, state))))
    end
end
