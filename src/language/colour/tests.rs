use proptest::prelude::*;

use super::{Ink, lines};

/// The text with each coloured part in brackets, after the first letter of its colour.
fn shown(language: &str, file: &str, is_main: bool, text: &str) -> String {
    let piece = |(ink, piece): (Ink, &str)| match ink {
        Ink::Plain => piece.to_owned(),
        _ => format!("{}«{piece}»", &format!("{ink:?}")[..1]),
    };
    let lines = lines(Some(language), file, is_main, text).into_iter();
    Vec::from_iter(lines.map(|line| String::from_iter(line.into_iter().map(piece)))).join("\n")
}

#[track_caller]
fn assert_coloured(language: &str, file: &str, is_main: bool, wanted: &str) {
    let text = regex::regex!(".«|»").replace_all(wanted, "");
    assert_eq!(shown(language, file, is_main, &text), wanted);
}

#[test]
fn each_built_in_language_has_its_own_words_comments_and_literals() {
    for (language, file, wanted) in [
        (
            "c",
            "a.c",
            "K«#include» L«<stdio.h>»\nK«long long» new = N«1.5»; C«/* if»\nC«*/» f(L«\"//\"»);",
        ),
        ("cpp", "a.h", "K«class» A { K«int» n = N«1'000»; s = L«R\"(\")\"»; }; C«// it's»"),
        ("go", "a.go", "K«func» f() { s := L«`a»\nL«if`» }"),
        ("java", "A.java", "K«final char» c = L«'\"'»; A.class; C«// \"»"),
        (
            "javascript",
            "a.js",
            "K«const» a = require(L«\"node:fs\"»), b = L«`x${»K«this»L«}`» / f(L«/'/», L«''»+c);",
        ),
        ("python", "a.py", "K«def» f(): K«return» a // N«2», L«f\"{»aL«} #\"» C«# 迷»"),
        ("python2", "a.py2", "K«if» a: print L«'b'»"),
        (
            "rust",
            "a.rs",
            "K«fn» f<K«'a»>() { K«for» _ K«in» N«0»..K«self».n { L«'a'»; } } C«/* /* */ */»",
        ),
    ] {
        assert_coloured(language, file, true, wanted);
    }
}

#[test]
fn a_courses_own_language_is_coloured_by_its_family() {
    for (file, wanted) in [
        ("a.sh", "K«if» [ $# ]; K«then» ls a/* L«'b c'»; K«fi» C«# it's»"),
        ("run", "C«#!/usr/bin/env ruby»\nputs L«'a b'» // N«2»"),
        ("a.hs", "f x' = K«let» y' = L«'\\n'» K«in» y' C«-- why»\nC«{- a -}»"),
        ("a.rkt", "(K«define» a '(N«1») b '(c)) C«; why»"),
        ("a.ml", "K«let» f (x : 'a) (y : 'b) = C«(* why *)» x"),
        ("A.KT", "K«val» a = L«\"\\\"\"» C«// why»"),
        ("a.unheard", "K«while» a-- > N«0» C«# why»"),
    ] {
        assert_coloured("own", file, true, wanted);
    }
}

#[test]
fn a_file_beside_the_main_one_is_coloured_by_its_name() {
    assert_coloured("c", "a.h", false, "K«int» class;");
    assert_coloured("c", "gen.py", false, "K«def» int");
    assert_coloured("c", "Makefile", false, "all: C«# why»");
    assert_coloured("c", "notes.txt", false, "if it's 1");
    assert_coloured("python", "a.txt", true, "K«if» a: K«pass»");
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn colours_lose_no_text_and_move_no_line(
        text in r##"(["'`\\/*#{}()<>$. \n\r迷1rfR;]|-- |"""|if|#include|from|require|node:){0,40}"##,
    ) {
        for ending in "c cpp go java js py rs sh hs lua pas unheard".split(' ') {
            let lines = lines(None, &format!("a.{ending}"), true, &text);
            let joined = lines.iter().map(|line| String::from_iter(line.iter().map(|it| it.1)));
            prop_assert_eq!(Vec::from_iter(joined), Vec::from_iter(text.lines()));
        }
    }
}
