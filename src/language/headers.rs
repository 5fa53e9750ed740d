//! The standard headers that a program in C++ lacks, because its author's library brought them in
//! with others.
//!
//! Including the whole library would take seconds for each failed build, and its names would clash
//! with globals such as `stack` or `y1`.

use std::collections::BTreeSet;

use regex::regex;

use super::definition::Language;
use super::scan::{identifiers, lists, uses_of};

/// Each header with what it declares. For many other names, gcc tells the header itself.
const DECLARED: [(&str, &str); 35] = [
    (
        "algorithm",
        "adjacent_find all_of any_of binary_search clamp copy copy_if copy_n count count_if equal \
         equal_range fill fill_n find find_if find_if_not for_each generate includes inplace_merge \
         is_permutation is_sorted lower_bound make_heap max max_element merge min min_element \
         minmax minmax_element next_permutation none_of nth_element partial_sort partition \
         pop_heap prev_permutation push_heap random_shuffle remove_if replace replace_if reverse \
         rotate search set_difference set_intersection set_union shuffle sort sort_heap \
         stable_partition stable_sort transform unique upper_bound",
    ),
    ("array", "array"),
    ("atomic", "atomic"),
    ("bitset", "bitset"),
    ("cassert", "assert"),
    ("cctype", "isalnum isalpha isdigit islower ispunct isspace isupper isxdigit tolower toupper"),
    ("cfloat", "DBL_EPSILON DBL_MAX DBL_MIN FLT_EPSILON FLT_MAX FLT_MIN LDBL_MAX"),
    ("chrono", "chrono chrono_literals"),
    (
        "climits",
        "CHAR_BIT INT_MAX INT_MIN LLONG_MAX LLONG_MIN LONG_MAX LONG_MIN UINT_MAX ULLONG_MAX",
    ),
    (
        "cmath",
        "HUGE_VAL INFINITY M_E M_PI NAN acos asin atan atan2 cbrt ceil ceilf ceill copysign cos \
         cosh exp exp2 fabs fabsf fabsl floor floorf floorl fmax fmin fmod hypot isfinite isinf \
         isnan llround log log10 log2 lround modf pow powf powl remainder rint round roundf roundl \
         sin sinh sqrt sqrtf sqrtl tan tanh trunc",
    ),
    ("cstdint", "int16_t int32_t int64_t int8_t uint16_t uint32_t uint64_t uint8_t uintptr_t"),
    ("cstdio", "EOF fgets fprintf getchar printf putchar puts scanf snprintf sprintf sscanf"),
    ("cstdlib", "abs atof atoi atol atoll calloc exit free llabs malloc qsort rand srand strtol"),
    (
        "cstring",
        "memcmp memcpy memmove memset strcasecmp strcat strchr strcmp strcpy strcspn strdup strlen \
         strncat strncmp strncpy strrchr strstr strtok",
    ),
    ("ctime", "CLOCKS_PER_SEC clock difftime localtime mktime strftime time"),
    ("deque", "deque"),
    ("functional", "bind function invoke placeholders reference_wrapper"),
    ("iomanip", "put_time quoted setbase setfill setprecision setw"),
    ("iterator", "back_inserter inserter istream_iterator ostream_iterator"),
    ("limits", "numeric_limits"),
    ("list", "list"),
    ("map", "map multimap"),
    ("memory", "make_shared make_unique shared_ptr unique_ptr weak_ptr"),
    ("mutex", "lock_guard mutex unique_lock"),
    ("numeric", "accumulate adjacent_difference gcd inner_product iota lcm partial_sum reduce"),
    ("optional", "nullopt optional"),
    ("queue", "priority_queue queue"),
    ("set", "multiset set"),
    ("sstream", "istringstream ostringstream stringstream basic_stringstream"),
    ("stack", "stack"),
    ("stdexcept", "domain_error invalid_argument logic_error out_of_range runtime_error"),
    ("tuple", "make_tuple tie tuple"),
    ("unordered_map", "unordered_map unordered_multimap"),
    ("unordered_set", "unordered_multiset unordered_set"),
    ("vector", "vector"),
];
/// No other header brings these in, so a program without them builds nowhere.
const NEVER_BROUGHT_IN: &str = "iostream fstream";

impl Language {
    /// The flags that include the standard header of each name that the compiler's `message` misses.
    pub fn missed_headers(&self, message: &str) -> BTreeSet<String> {
        // A course may have turned the fallback off, or given its own.
        if self.id != "cpp" || !self.fallback.iter().any(|it| it.starts_with("-include")) {
            return BTreeSet::new();
        }
        let message = message.replace(['‘', '’'], "'");
        let missed = regex!(
            r"(?x-u) error:\ (?:
                '(?:::)?(\w+)'\ (?:was\ not|has\ not\ been|is\ not\ a\ member|does\ not\ name|in\ namespace)
              | '(?:std::)(\w+)'\ has\ not\ been
              | there\ are\ no\ arguments\ to\ '(\w+)'
              | (?:undeclared\ identifier|no\ (?:member|template|type)\ named)\ '(\w+)' )"
        );
        let named = missed.captures_iter(&message).filter_map(|it| it.iter().flatten().last());
        // A class that another header only announces is known by name, but incomplete.
        let incomplete = message.lines().filter(|it| it.contains("incomplete type"));
        let classes = incomplete.flat_map(|line| line.split("std::").skip(1));
        let classes = classes.filter_map(|it| identifiers(it).find(|word| *word != "__cxx11"));
        let declaring = named.map(|it| it.as_str()).chain(classes).filter_map(|name| {
            DECLARED.iter().find(|(_, names)| lists(names, name)).map(|(header, _)| *header)
        });
        let told = regex!(r"(?-u)is defined in header '<(\w+)>'").captures_iter(&message);
        let told = told.filter_map(|it| Some(it.get(1)?.as_str()));
        let headers = declaring.chain(told).filter(|it| !lists(NEVER_BROUGHT_IN, it));
        let flags = headers.map(|header| format!("-include{header}"));
        flags.filter(|flag| !self.adds_forbidden_header(flag)).collect()
    }

    pub(super) fn forbid(&mut self, names: &[String]) {
        self.forbidden = names.into();
        let allowed = self.fallback.iter().filter(|flag| !self.adds_forbidden_header(flag));
        self.fallback = allowed.cloned().collect();
    }

    fn adds_forbidden_header(&self, flag: &str) -> bool {
        let line = flag.strip_prefix("-include").map(|header| format!("#include <{header}>"));
        line.is_some_and(|it| !uses_of(&self.forbidden, self, &it).is_empty())
    }

    /// Whether another version of the compiler might not give this `message`. None takes a slip of
    /// syntax or a misspelt variable.
    pub fn may_build_elsewhere(&self, message: &str) -> bool {
        let first = regex!(r"(?m)^\S.*:[0-9]+: error: (.*)").captures(message);
        let slip = regex!(r"^(expected|stray|missing term)| undeclared|was not declared|\[-Werror");
        let is_of_c23 = regex!(r"(?-u)<stdbool\.h>|\bstatic_assert\b").is_match(message);
        self.is_c_family()
            && first.is_some_and(|error| {
                !slip.is_match(&error[1]) || is_of_c23 || !self.missed_headers(message).is_empty()
            })
    }
}

#[cfg(test)]
mod tests {
    use crate::language::Languages;

    #[test]
    fn a_header_is_added_only_for_a_standard_name_that_is_missed() {
        let languages = Languages::builtin();
        let cpp = languages.get("cpp").unwrap();
        for (error, header, is_tried_again) in [
            ("‘sqrt’ was not declared in this scope", "cmath", true),
            ("‘accumulate’ is not a member of ‘std’", "numeric", true),
            ("‘queue’ does not name a type", "queue", true),
            ("‘set’ in namespace ‘std’ does not name a template type", "set", true),
            ("aggregate ‘std::stringstream q’ has incomplete type", "sstream", true),
            ("‘x’ was not declared\nnote: ‘x’ is defined in header ‘<variant>’", "variant", true),
            ("‘cin’ was not declared\nnote: it is defined in header ‘<iostream>’", "", false),
            ("‘totl’ was not declared in this scope; did you mean ‘sqrt’?", "", false),
            ("expected ‘;’ before ‘vector’", "", false),
            ("reference to ‘stack’ is ambiguous", "", true),
        ] {
            let message = format!("a.cpp:1:2: error: {error}");
            let found = String::from_iter(cpp.missed_headers(&message));
            assert_eq!(found.trim_start_matches("-include"), header, "{error}");
            assert_eq!(cpp.may_build_elsewhere(&message), is_tried_again, "{error}");
        }
    }
}
