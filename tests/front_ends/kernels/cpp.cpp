// C++ for the host. Each kernel gives a word for each word of its input.
#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cmath>
#include <complex>
#include <cstdint>
#include <functional>
#include <iostream>
#include <numeric>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <typeinfo>
#include <variant>

using u64 = std::uint64_t;
extern "C" std::size_t global_id(unsigned) asm("_Z13get_global_idj");

#define KERNEL(name)                                                                                                   \
  static u64 name(u64 x, std::span<const u64> all);                                                                    \
  extern "C" void k_##name(const u64 *in, u64 *out) { out[global_id(0)] = name(in[global_id(0)], {in, 64}); }          \
  static u64 name(u64 x, [[maybe_unused]] std::span<const u64> all)

KERNEL(mandelbrot) {
  std::complex<float> c(float(x & 63) / 32 - 1.5f, float(x >> 6 & 63) / 32 - 1), z;
  u64 steps = 0;
  for (; steps < 8 && std::abs(z) < 2.01f; steps++) z = z * z + c;
  auto back = c * std::complex<float>(3, 4) / std::complex<float>(3, 4);
  return steps << 32 | u64(std::lround(back.real() * 32) + 64) << 8 | u64(std::lround(back.imag() * 32) + 64);
}

struct Shape {
  virtual ~Shape() = default;
  virtual u64 area() const = 0;
};
struct Square : Shape {
  u64 side;
  explicit Square(u64 side) : side(side) {}
  u64 area() const override { return side * side; }
};
struct Labelled {
  virtual ~Labelled() = default;
  u64 label = 77;
};
struct Tile final : Square, Labelled {
  using Square::Square;
  u64 area() const override { return side + label; }
};

KERNEL(classes) {
  Square square(x & 0xff);
  Tile tile(x >> 8 & 0xff);
  const Shape &shape = x & 0x10000 ? square : static_cast<Square &>(tile);
  auto *labelled = dynamic_cast<const Labelled *>(&shape);
  return shape.area() << 16 | (labelled ? labelled->label << 2 : 0) | (typeid(shape) == typeid(Tile)) << 1 |
         u64(typeid(shape) == typeid(int));
}

struct Node {
  virtual u64 id() const { return 1; }
};
struct Left : virtual Node { u64 left = 2; };
struct Right : virtual Node { u64 right = 3; };
struct Both : Left, Right { u64 both = 4; };
struct Hidden : Left, private Right {};
struct Once : Square { Once() : Square(5) {} };
struct Again : Square { Again() : Square(6) {} };
struct Twice : Once, Again, Labelled {};

KERNEL(casts) {
  Node node;
  Left left;
  Both both;
  Hidden hidden;
  Twice twice;
  const Node *nodes[] = {&node, &left, &both, static_cast<Left *>(&hidden)};
  const Node *chosen = nodes[x % 4];
  auto *as_left = dynamic_cast<const Left *>(chosen);
  auto *as_right = dynamic_cast<const Right *>(chosen);
  auto *as_both = dynamic_cast<const Both *>(chosen);
  const Shape *half = x & 4 ? static_cast<Once *>(&twice) : static_cast<Shape *>(static_cast<Again *>(&twice));
  const Labelled *other = dynamic_cast<const Labelled *>(half);
  return (as_left ? as_left->left : 0) | (as_right ? as_right->right : 0) << 4 | (as_both ? as_both->both : 0) << 8 |
         dynamic_cast<const Square *>(half)->side << 12 | u64(dynamic_cast<const Square *>(other) != nullptr) << 16;
}

static int initialisations;

KERNEL(guarded_statics) {
  static const auto sorted = [&] {
    static const u64 mask = all[0] | 0xff;
    std::array<u64, 8> first;
    std::transform(all.begin(), all.begin() + 8, first.begin(), [](u64 it) { return it & mask; });
    std::ranges::make_heap(first);
    initialisations++;
    return first;
  }();
  return sorted[x % 8] + initialisations;
}

static u64 doubled(u64 x) { return 2 * x; }

KERNEL(functions) {
  u64 calls = 0;
  std::function<u64(u64)> steps[] = {doubled, [&calls](u64 it) { return it + ++calls; }, std::bit_not<u64>()};
  std::function<u64(u64)> copy = steps[x % 3];
  return copy(steps[x / 3 % 3](x)) + calls;
}

struct Crc {
  std::uint32_t table[256];
  Crc() {
    for (std::uint32_t byte = 0; byte < 256; byte++) {
      table[byte] = byte;
      for (int bit = 0; bit < 8; bit++) table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xedb88320 : 0);
    }
  }
} crc;
const auto sines = [] {
  std::array<int, 48> table;
  std::generate(table.begin(), table.end(), [step = 0]() mutable { return int(1000 * std::sin(step++ / 7.0)); });
  return table;
}();
Square first_square(crc.table[1] & 0xff);
Tile first_tile(sines[5]);
Shape *const registry[] = {&first_square, &first_tile};
const std::uint32_t *greatest = std::max_element(crc.table, crc.table + 256);

KERNEL(constructors) { return crc.table[x & 0xff] + sines[x % 48] + registry[x >> 8 & 1]->area() + *greatest; }

KERNEL(sum_types) {
  std::variant<int, u64, std::array<char, 3>> value = int(x & 0xff);
  if (x & 0x100) value = x >> 9;
  std::optional<u64> maybe = x & 0x200 ? std::optional(x) : std::nullopt;
  u64 size = std::visit([](const auto &it) { return u64(sizeof it); }, value);
  return size + (value.index() == 1 ? std::get<u64>(value) : 0) + (maybe ? maybe.value() : 5);
}

struct Counted {
  u64 &count;
  ~Counted() { count += 1000; }
};

[[gnu::noinline]] static u64 checked_digit(std::string_view text, u64 at) {
  if (at > text.size()) throw std::out_of_range("no digit at " + std::to_string(at));
  return text.substr(at).at(0) - '0';
}

KERNEL(checks) {
  u64 sum = 0;
  {
    Counted counted{sum};
    assert(all.size() == 64);
    sum += checked_digit("31415926", x % 8);
  }
  return sum;
}

KERNEL(algorithms) {
  std::array<u64, 6> some;
  for (u64 at = 0; at < some.size(); at++) some.at(at) = all[(x + 7 * at) % 64] % 1000;
  std::rotate(some.begin(), some.begin() + x % 6, some.end());
  return std::accumulate(some.begin(), some.end(), u64(std::popcount(x)), [](u64 sum, u64 it) { return sum * 31 + it; }) +
         std::gcd(some[0], some[1]) + *std::min_element(some.begin(), some.end());
}
