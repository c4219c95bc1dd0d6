# julia.jl FOLDER: reads FOLDER/input, and writes each kernel's IR and its result on the host there.
using InteractiveUtils

global_id() = ccall("extern _Z13get_global_idj", llvmcall, UInt64, (UInt32,), 0) % Int + 1

struct Buffer{T} <: AbstractVector{T}
    start::Ptr{T}
    length::Int
end
Base.size(buffer::Buffer) = (buffer.length,)
Base.@propagate_inbounds function Base.getindex(buffer::Buffer, i::Int)
    @boundscheck checkbounds(buffer, i)
    unsafe_load(buffer.start, i)
end
Base.@propagate_inbounds function Base.setindex!(buffer::Buffer, value, i::Int)
    @boundscheck checkbounds(buffer, i)
    unsafe_store!(buffer.start, value, i)
end

# Each gives a word for each word of the input.
@inline saxpy(x, all) = reinterpret(UInt32, fma(2.5f0, Float32(x & 0xffff), Float32(all[1] & 0xff)))
@inline stencil(x, all) = (i = Int(x % 62) + 2; all[i-1] >> 2 + all[i] >> 1 + all[i+1] >> 2)
@inline integers(x, _) = (n = Int32(x % 1000) - Int32(500); abs(fld(n, 7) + mod(n, 9) * div(4000, n | 1)) + count_ones(x))
@inline tuples(x, _) = (t = map(k -> (x >> 8k) % UInt8, (0, 1, 2, 3)); UInt(t[Int(x % 4)+1]) * sum(UInt, t))
@inline function collatz(x, _)
    n, steps = Int(x % 500) + 1, 0
    while n != 1
        n = iseven(n) ? n ÷ 2 : Base.checked_add(3n, 1)
        steps += 1
    end
    steps
end
@inline function mandelbrot(x, _)
    c, z = ComplexF32((x & 63) / 32.0f0 - 1.5f0, (x >> 6 & 63) / 32.0f0 - 1), zero(ComplexF32)
    for step in 1:20
        abs2(z) > 4 && return step
        z = z * z + c
    end
    0
end
@inline function maths(x, _)
    v = Float32(x % 100) / 16
    round(Int, 8 * (sqrt(v) + exp(-v) + abs(sin(v)) + log(v + 1) + abs(atan(v, 2.0f0)) + tanh(v)))
end
@inline function dot(x, all)
    sum = 0.0f0
    for i in 1:Int(x % 64)
        sum += Float32(all[i] & 0xff) * clamp(Float32(all[i+1] & 0xff), 10, 200)
    end
    trunc(UInt32, sum)
end
@inline function checks(x, _)
    x == 7 && throw(DomainError(x, "seven is unlucky"))
    @assert x != 8
    x == 9 && error("nine")
    x >> 1
end

kernel_of(body) = function (input::Ptr{UInt64}, output::Ptr{UInt64})
    all, out, i = Buffer(input, 64), Buffer(output, 64), global_id()
    out[i] = body(all[i], all)
    nothing
end

folder = ARGS[1]
input = collect(reinterpret(UInt64, read(joinpath(folder, "input"))))
plain = Base.CodegenParams(safepoint_on_entry=false, gcstack_arg=false)
function write_ir(name, kernel, types; options...)
    open(io -> code_llvm(io, kernel, types; raw=true, dump_module=true, options...), joinpath(folder, name), "w")
end
pointers = (Ptr{UInt64}, Ptr{UInt64})
for body in (saxpy, stencil, integers, tuples, collatz, mandelbrot, maths, dot, checks)
    name = Symbol(:k_, body)
    kernel = @eval $name(input, output) = @inline $(kernel_of(body))(input, output)
    write(joinpath(folder, "$body.out"), UInt64[body(x, input) for x in input])
    write_ir("$body.default.ll", kernel, pointers)
    write_ir("$body.plain.ll", kernel, pointers; params=plain)
    write_ir("$body.unoptimised.ll", kernel, pointers; params=plain, optimize=false)
end

# These need the runtime.
const TABLE = UInt64[1, 2, 3]
k_array(array) = (array[global_id()] = 1; nothing)
k_allocation(_, out) = (unsafe_store!(out, sum(ones(UInt64, global_id()))); nothing)
k_global(_, out) = (unsafe_store!(out, TABLE[global_id()]); nothing)
k_random(_, out) = (unsafe_store!(out, rand(UInt64)); nothing)
write_ir("array.refused", k_array, (Vector{UInt64},))
for kernel in (k_allocation, k_global, k_random)
    write_ir("$kernel.refused", kernel, pointers)
end
