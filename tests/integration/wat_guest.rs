//! Real policy components, assembled from WebAssembly text so that tests need no WASM target.

use std::fmt::Write;

use wit_component::{ComponentEncoder, StringEncoding};
use wit_parser::Resolve;

const POLICY_WIT: &str = include_str!("../../wit/policy.wit");

/// The parts that `guests/frame.wat` leaves open. The guest declares one rule, `probe`, at level error.
#[derive(Clone, Copy, Default)]
pub struct Guest<'a> {
    /// More imports, from `guests/wasi.wit`.
    pub imports: &'a str,
    /// More functions, tables and memories.
    pub items: &'a str,
    /// Runs at the end of `describe`.
    pub describe: &'a str,
    /// The body of `check`.
    pub check: &'a str,
    /// A replacement to make in all the WIT and in the module.
    pub rewrite: Option<(&'a str, &'a str)>,
}

impl<'a> Guest<'a> {
    pub fn checking(check: &'a str) -> Self {
        Self { check, ..Self::default() }
    }

    pub fn describing(describe: &'a str) -> Self {
        Self { describe, ..Self::default() }
    }

    pub fn build(self) -> Vec<u8> {
        let Self { imports, items, describe, check, rewrite } = self;
        let rewritten = |text: &str| rewrite.map_or(text.to_owned(), |(old, new)| text.replace(old, new));
        let frame = include_str!("guests/frame.wat");
        let fields = format!("{imports}\n{frame}\n{items}\n(func $on-describe {describe})\n(func $on-check {check})");
        let mut module = wat::parse_str(format!("(module {})", place_texts(&rewritten(&fields)))).unwrap();

        let mut resolve = Resolve::new();
        resolve.push_str("policy.wit", &rewritten(POLICY_WIT)).unwrap();
        let package = resolve.push_str("wasi.wit", &rewritten(include_str!("guests/wasi.wit"))).unwrap();
        let world = resolve.select_world(&[package], None).unwrap();
        wit_component::embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8).unwrap();
        ComponentEncoder::default().module(&module).unwrap().encode().unwrap()
    }
}

/// Turns each `(text "...")` into a pointer and a length, and appends the data segments.
fn place_texts(source: &str) -> String {
    let mut pieces = source.split("(text \"");
    let (mut code, mut data, mut address) = (pieces.next().unwrap().to_owned(), String::new(), 8192);
    for piece in pieces {
        let (text, rest) = piece.split_once("\")").unwrap();
        write!(code, "(i32.const {address}) (i32.const {}){rest}", text.len()).unwrap();
        writeln!(data, "(data (i32.const {address}) {text:?})").unwrap();
        address += text.len();
    }
    code + &data
}
