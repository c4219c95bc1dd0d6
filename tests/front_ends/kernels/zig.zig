// Each kernel gives a word for each word of its input.
const std = @import("std");

extern fn _Z13get_global_idj(axis: u32) usize;

fn kernel(comptime name: []const u8, comptime body: fn (u64, []const u64) u64) void {
    const entry = struct {
        fn run(in: [*]const u64, out: [*]u64) callconv(.c) void {
            const i = _Z13get_global_idj(0);
            out[0..64][i] = body(in[i], in[0..64]);
        }
    };
    @export(&entry.run, .{ .name = "k_" ++ name });
}

comptime {
    kernel("arithmetic", arithmetic);
    kernel("slices", slices);
    kernel("floats", floats);
    kernel("unions", unions);
    kernel("errors", errors);
    kernel("bits", bits);
    kernel("vectors", vectors);
    kernel("sorting", sorting);
    kernel("hashing", hashing);
    kernel("interfaces", interfaces);
}

fn arithmetic(x: u64, _: []const u64) u64 {
    const small: i32 = @intCast(x % 2000);
    const wide = @as(u128, x) * 0x9e3779b97f4a7c15;
    return @as(u64, @intCast(@mod(small - 1000, 7) + @divTrunc(small * small, 3))) +% @as(u64, @truncate(wide >> 64));
}

fn slices(x: u64, all: []const u64) u64 {
    var sum: u64 = 0;
    for (all[x % 32 ..][0..5], 1..) |value, weight| sum += (value & 0xffff) * weight;
    return sum;
}

fn floats(x: u64, _: []const u64) u64 {
    const value: f32 = @floatFromInt(x & 0xfff);
    const mixed = @sqrt(value) / 3 + @floor(value * 0.3) + std.math.clamp(value, 100, 200);
    return @as(u32, @bitCast(mixed)) + @as(u64, @intFromFloat(mixed));
}

const Shape = union(enum) { point, square: u32, box: struct { wide: u16, high: u16 } };

fn unions(x: u64, _: []const u64) u64 {
    const shape: Shape = switch (x % 3) {
        0 => .point,
        1 => .{ .square = @intCast(x >> 56) },
        else => .{ .box = .{ .wide = @truncate(x), .high = @truncate(x >> 16) } },
    };
    const area: ?u64 = switch (shape) {
        .point => null,
        .square => |side| side * side,
        .box => @as(u64, shape.box.wide) * shape.box.high,
    };
    return area orelse 1;
}

fn errors(x: u64, _: []const u64) u64 {
    const texts = [_][]const u8{ "12", "999", "4x", "255" };
    const parsed = std.fmt.parseInt(u8, texts[x % texts.len], 10) catch |problem| return switch (problem) {
        error.Overflow => 1000,
        error.InvalidCharacter => 2000,
    };
    if (parsed == 0) std.debug.panic("no text gives {d}", .{parsed});
    return parsed;
}

const Flags = packed struct(u24) { low: u3, middle: i9, on: bool, high: u11 };

fn bits(x: u64, _: []const u64) u64 {
    var flags: Flags = @bitCast(@as(u24, @truncate(x)));
    flags.middle -|= 200;
    flags.high = @bitReverse(flags.high);
    return @as(u64, @as(u24, @bitCast(flags))) + @popCount(x) + @clz(x >> 9) + (std.math.rotl(u64, x, 13) >> 8);
}

fn vectors(x: u64, _: []const u64) u64 {
    const bytes: @Vector(8, u8) = @bitCast(x);
    const wide: @Vector(8, u32) = bytes;
    const large = wide > @as(@Vector(8, u32), @splat(128));
    return @reduce(.Add, @select(u32, large, wide * wide, wide)) + @reduce(.Max, bytes);
}

fn sorting(x: u64, all: []const u64) u64 {
    var some: [7]u64 = undefined;
    @memcpy(&some, all[x % 50 ..][0..7]);
    std.sort.insertion(u64, &some, {}, std.sort.asc(u64));
    return some[3];
}

fn hashing(x: u64, _: []const u64) u64 {
    const bytes = std.mem.asBytes(&x);
    return std.hash.Fnv1a_64.hash(bytes) ^ std.hash.Crc32.hash(bytes[0..5]);
}

fn twice(x: u64) u64 {
    return x *% 2;
}

fn halved(x: u64) u64 {
    return @divExact(x & ~@as(u64, 1), 2);
}

fn interfaces(x: u64, _: []const u64) u64 {
    const steps = [_]*const fn (u64) u64{ twice, halved };
    return steps[x & 1](steps[x >> 1 & 1](x));
}

// This is not run on the host, where it would end the program.
export fn panics(in: [*]const u64, out: [*]u64) void {
    const i = _Z13get_global_idj(0);
    if (in[i] == 7) @panic("seven is unlucky");
    out[i] = in[i] + 1;
}
