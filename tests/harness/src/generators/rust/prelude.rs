#![no_std]
#![allow(unconditional_panic, arithmetic_overflow)]
use core::{cell::Cell, mem::MaybeUninit, sync::atomic::{*, Ordering::Relaxed}};
extern "C" {
    #[link_name = "_Z13get_global_idj"]
    fn get_global_id(dim: u32) -> usize;
}
type Word = Cell<u32>;
#[link_section = ".local"]
static mut TILE: MaybeUninit<[[Word; 2]; 20]> = MaybeUninit::uninit();
unsafe fn local_words<'a>(id: usize) -> &'a [Word; 2] {
    let own = (&raw mut TILE).cast::<[Word; 2]>().wrapping_add(id % 20);
    own.write([Word::new(id as u32), Word::new(7)]);
    &*own
}
fn atomic(word: &Word) -> &AtomicU32 { unsafe { &*word.as_ptr().cast() } }
fn same(p: Option<&Word>, q: Option<&Word>) -> bool {
    match (p, q) { (Some(p), Some(q)) => core::ptr::eq(p, q), (None, None) => true, _ => false }
}
fn get<T, A>(all: *const A, at: usize) -> T { unsafe { all.cast::<T>().wrapping_byte_add(at).read_unaligned() } }
fn put<T, A>(all: *mut A, at: usize, value: T) { unsafe { all.cast::<T>().wrapping_byte_add(at).write_unaligned(value) } }
#[inline(never)]
fn or_else(p: Option<&Word>, other: u32) -> u32 { match p { Some(word) => word.get(), None => other } }
#[inline(never)]
fn pick<'a>(words: &[&'a Word; 2], n: usize) -> &'a Word { words[n & 1] }
struct Node<'a> { value: u32, next: Option<&'a Node<'a>> }
fn walk(mut at: Option<&Node>) -> u32 {
    let mut sum = 0u32;
    while let Some(node) = at { (sum, at) = (sum.wrapping_mul(5) ^ node.value, node.next) }
    sum
}
#[derive(Clone, Copy)]
enum Held<'a> { Nothing, Byte(u8), One(&'a Word), Two(Option<&'a Word>, i16) }
fn open(held: Held) -> u32 {
    match held { Held::Nothing => 1, Held::Byte(b) => b as u32, Held::One(w) => w.get(), Held::Two(p, n) => or_else(p, n as u32) }
}
static SMALL: [u32; 7] = [4, 3, 200, 5, 0, 6, 9];
static SIGNED: [i16; 12] = [-3, 100, -128, 7, 0, 1, 127, -1, 55, -70, 2, 9];
static STEPS: [u32; 6] = [11, 11, 11, 70000, 70000, 70000];
static BYTES: [u8; 9] = *b"\x00\xff\x80abc\x7f\x01z";
static PAIRS: [(u16, i8); 3] = [(1, -1), (60000, 5), (9, -128)];
