use super::Session;
use crate::check::Comparison;
use crate::model::AnswerLines;
use crate::sandbox::{InputRequest, Typing};

/// A run written as a terminal shows it, with what each read took between `[` and `]`.
fn session(screen: &str) -> Session {
    session_among(screen, &AnswerLines::default())
}

fn lines_of(answers: &[&str]) -> AnswerLines {
    AnswerLines::of(answers.iter().map(|it| (it, true)))
}

fn session_among(screen: &str, lines: &AnswerLines) -> Session {
    let (mut input, mut output, mut requests) = (Vec::new(), Vec::new(), Vec::new());
    for (index, part) in screen.split(['[', ']']).enumerate() {
        if index % 2 == 0 {
            output.extend(part.bytes());
        } else {
            let (printed, taken) = (output.len() as u64, input.len() as u64);
            requests.push(InputRequest { printed, held: None, taken });
            input.extend(part.bytes());
        }
    }
    let typing = Typing { requests, taken: input.len() as u64 };
    Session::new(input, output, Some(&typing), lines)
}

fn passes(session: &Session, expected: &str) -> bool {
    let readings = session.readings(expected.as_bytes());
    assert!(!readings.is_empty());
    let accepts =
        |it| Comparison::default().accepts_bytes(expected.as_bytes(), &session.answers(it));
    readings.into_iter().any(accepts)
}

#[test]
fn prompts_are_left_out_with_or_without_an_expected_output() {
    for (screen, answers) in [
        ("n: [1\n]2\n", "2\n"),
        ("Enter n:\n[1\n]2\n", "2\n"),
        ("Enter the first number\n[1\n]Enter the second\n[2\n]3\n", "3\n"),
        ("a? [1 ]b? [2\n]3\n", "3\n"),
        ("a [1\n]b [2\n]3\n", "3\n"),
        ("=====\nAdder\n\nn: [1\n]\nSum: 2\n", "Sum: 2\n"),
        ("n? [1\n]2\nn? [2\n]4\nn? []", "2\n4\n"),
        ("Next:\n[1\n]2\nNext:\n[2\n]4\nNext:\n[]", "2\n4\n"),
        ("n: [1\n]2 n: [2\n]4 n: []", "2 4 "),
        ("a:\n> [1\n]b:\n> [2\n]3\n", "3\n"),
        ("1. add\n2. quit\nChoice: [1\n]ok\n1. add\n2. quit\nChoice: [2\n]bye\n", "ok\nbye\n"),
        ("Choose:\n1 add\n2 quit\n[1\n]ok\nChoose:\n1 add\n2 quit\n[2\n]bye\n", "ok\nbye\n"),
        ("n: [1\n]2\nAgain? (y/n) [n\n]", "2\n"),
        ("Welcome\nn: [1\n]", ""),
        ("n? [1]2\nn? ", "2\n"),
        ("[1\n]2\n[2\n]4\n[]", "2\n4\n"),
        ("[1\n]odd [2\n]even []", "odd even "),
        ("Size: [2\n]Enter the elements:\nElement 1: [1 ]Element 2: [2\n]3\n", "3\n"),
        ("First?\na = [1\n]What is the second?\nb = [2\n]3\n", "3\n"),
        ("n: [1\n]Enter the rows:\n\nRow 1:\nItem 1 [2\n]3\n", "3\n"),
        ("Enter a: [1\n]Second number [2\n]3\n", "3\n"),
        ("[1\n]No. 2 [2\n]3\n", "3\n"),
        ("How many? [1\n]Mark 1 [7\n]Average mark 7\n", "Average mark 7\n"),
        ("n: [2\n]even\nNext (0 to stop) [3\n]odd\nNext (0 to stop) []", "even\nodd\n"),
        ("Give me two numbers\n[1\n]Now the second\n[2\n]3\n", "3\n"),
        ("Ingrese un numero\n[1\n]Ingrese otro numero\n[2\n]3\n", "3\n"),
        ("a: [1\n]3\nPress Enter to exit", "3\n"),
        ("n: [1\n]odd [2\n]even \n", "odd even \n"),
        ("n: [1\n]Square 1\n[2\n]Square 4\n", "Square 1\nSquare 4\n"),
        ("Line: [why?\n]WHY?\n[so\n]SO\n", "WHY?\nSO\n"),
        ("Hello\nPress Enter[]", "Hello\n"),
        ("n: [-1\n]Input is invalid\n[1\n]2\n", "Input is invalid\n2\n"),
        ("Enter it: [1\n]Type: digit\nEnter it: [q\n]", "Type: digit\n"),
        ("Guess my number\n[3\n]Too low\nTry again\n[5\n]Correct\n", "Too low\nCorrect\n"),
        ("Enter number 1\n[1\n]Number 2\n[2\n]3\n", "3\n"),
        ("Enter a number\n[2\n]even\nNext number\n[3\n]odd\nNext number\n[0\n]", "even\nodd\n"),
        ("1. Add\n2. Exit\n[1\n]ok\n1. Add\n2. Exit\n[2\n]bye\n", "ok\nbye\n"),
        ("n: [3\n]9\nGo again?\n1. Yes\n2. No\n[2\n]", "9\n"),
        ("n: [3\n]9\nIs there another (y/n)\n[n\n]", "9\n"),
        ("n: [3\n]9\nGo on? Y for yes, N for no.\n[n\n]", "9\n"),
        ("n: [1\n]Items:\n1. milk\n2. eggs\n[2\n]", "Items:\n1. milk\n2. eggs\n"),
        ("Enter n: [4\n]4 is a leap yearEnter n: [0\n]", "4 is a leap year"),
        ("Enter n:\n[3\n]oddEnter n:\n[0\n]", "odd"),
        ("n: [3\n]9\nAgain: [0\n]", "9\n"),
        ("=== Squares ===\n[3\n]9\n", "9\n"),
    ] {
        let session = session(screen);
        assert_eq!(session.answers(session.plain_reading()), answers.as_bytes(), "{screen:?}");
        assert!(passes(&session, answers), "{screen:?}");
    }
}

#[test]
fn the_expected_output_settles_what_the_wording_cannot() {
    for (screen, expected) in [
        (
            "Table of parity\n[1\n]1 is odd\n[2\n]2 is even\n",
            "Table of parity\n1 is odd\n2 is even\n",
        ),
        ("n: [1\n]Results:\nm: [2\n]3\n", "Results:\n3\n"),
        ("Welcome to parity\n[1\n]1 is odd\n[2\n]2 is even\n", "1 is odd\n2 is even\n"),
        ("Squares\nn: [2\n]4\n", "Squares\n4\n"),
        ("[2\n]Case 1: [1\n]2\nCase 2: [2\n]4\n", "Case 1: 2\nCase 2: 4\n"),
        ("Welcome\nn: [1\n]Who?\n[2\n]Me\n", "Who?\nMe\n"),
        ("Hello, [Ada\n]Ada\n", "Hello, Ada\n"),
        ("Hello World\n[1\n]", "Hello World\n"),
        ("number: [1\n]Second number: [2\n]3\n", "3\n"),
        ("n: [1\n]YES n: [2\n]NO n: []", "YES NO"),
        ("n: [1\n]\n2\n\nn: [2\n]\n4\n", "2\n4\n"),
        ("Enter n: [-1\n]Invalid inputEnter n: [4\n]16\n", "Invalid input\n16\n"),
        ("s: [\n]\ns: [ab\n]ba\n", "\nba\n"),
    ] {
        assert!(passes(&session(screen), expected), "{screen:?}");
    }
}

#[test]
fn a_wrong_answer_is_no_prompt() {
    for (screen, expected) in [
        ("[1\n]Sum: 3\n", "3\n"),
        ("0\n[1\n]3\n", "3\n"),
        ("n: [1\n]1\n[2\n]3\n", "3\n"),
        ("n: [1\n]sum is 1\n[2\n]sum is 3\n", "sum is 3\n"),
        ("Enter numbers\n[1\n]sum is 1\n[2\n]sum is 3\n", "sum is 3\n"),
        ("Enter numbers\n[9\n]9 is prime\n[4\n][]", ""),
        ("n: [1\n]3\n4\n[]", "3\n"),
        ("n: [1\n]3\n4[]", "3\n"),
        ("n: [1\n]3\nn: ", "3\n"),
        ("[why?\n]why?\n[ok\n]ok\n", "ok\n"),
        ("n: [1\n]4\nIs it 3? []", "3\n"),
        ("Give a number\n[0\n]Invalid number\n[4\n]16\n", "16\n"),
        ("n: [1\n]Sum 1 [2\n]Sum 3\n", "Sum 3\n"),
        ("Names: [Bob\n]Hello Bob\n[Ada\n]Hello Ada\n", "Hello Ada\n"),
        ("Enter marks:\n[95\n]Grade A\nGrade C\n[0\n]", "Grade A\n"),
        ("Enter a grade:\n[95\n]Grade A\nGrade C\n[0\n]", "Grade A\n"),
        ("Enter commands:\n[push\n]Stack overflow\n[pop\n]1\n[quit\n]", "1\n"),
        ("Enter commands:\n[push\n]Stack overflow\n[push\n]Stack overflow\n[pop\n]1\n", "1\n"),
        ("Enter it: [a\n]Type: letter\nType: symbol\nEnter it: [q\n]", "Type: letter\n"),
        ("Enter n: [3\n]oddEnter n: [0\n]", ""),
    ] {
        assert!(!passes(&session(screen), expected), "{screen:?}");
    }
}

#[test]
fn what_one_case_expects_is_a_prompt_in_none() {
    // Each run passes for the first answer, and not for the second.
    for (screen, answers) in [
        (
            "n: [0\n]Invalid, please enter again\n[4\n]Enter m\n[1\n]16\n",
            ["Invalid, please enter again\n16\n", "16\n"],
        ),
        ("n: [0\n]Enter 1 or more!\nn: [4\n]16\n", ["Enter 1 or more!\n16\n", "16\n"]),
        ("n: [0\n]Bad number\n[4\n]16\n", ["Bad number\n16\n", "16\n"]),
        ("n: [0\n]Bad, try again: [4\n]16\n", ["Bad, try again: 16\n", "16\n"]),
        ("Bad number\nn: [4\n]16\n", ["Bad number\n16\n", "16\n"]),
        ("n: [1\n]odd [2\n]even [0\n]", ["odd even", ""]),
        ("Name: [Ada\n]Name:\nAda\n", ["Name:\nAda\n", "Ada\n"]),
        ("n: [1\n]oddn: [0\n]", ["odd\n", ""]),
        ("n: [1\n]Next one [0\n]", ["", "1 is odd\n"]),
    ] {
        let session = session_among(screen, &lines_of(&answers));
        assert_eq!(answers.map(|it| passes(&session, it)), [true, false], "{screen:?}");
    }
    let lines = lines_of(&["Too  low: -2.5\n", "found it\n"]);
    assert!(lines.has(b"too low: 70\r\n") && !lines.has(b"too low:"));
    let both = session_among("n: [1\n]found it\n[2\n]lost it\n[3\n]", &lines);
    assert!(!passes(&both, "found it\n"));
}

#[test]
fn a_greeting_does_not_ask() {
    for (screen, has_asked) in [
        ("Welcome to my program\n[1\n][2\n]3\n", false),
        ("Welcome to my program\n[1\n]3\nPress any key", false),
        ("=== Squares ===\n[1\n]3\n", false),
        ("=== Enter a number ===\n[1\n]3\n", true),
        ("Primer numero\n[1\n]Segundo numero\n[2\n]3\n", true),
        ("Dos numeros [1\n][2\n]3\n", true),
    ] {
        let session = session(screen);
        assert_eq!(session.has_asked(session.readings(b"3\n")[0]), has_asked, "{screen:?}");
    }
}

#[test]
fn an_author_is_told_of_each_guess() {
    for (screen, wanted) in [
        ("a: [1\n]Enter one more:\nb: [2\n]3\n", None),
        ("[1\n]1 is odd\n[2\n]2 is even\n", None),
        ("a: [1\n]Now the second\n[2\n]3\n", Some((true, "Now the second"))),
        ("a: [0\n]Invalid, enter again\na: [2\n]3\n", Some((true, "Invalid, enter again"))),
        ("n: [7\n]Divisors:\nn: [0\n]", Some((true, "Divisors:"))),
        ("Enter numbers:\n[7\n]Divisors:\n[0\n]", Some((true, "Divisors:"))),
        ("Age: [40\n]You may enter\nAge: [0\n]", Some((true, "You may enter"))),
        ("Adder\na: [1\n]3\n", Some((true, "Adder"))),
        ("Next:\n[1\n]2\nNext:\n[2\n]4\n", None),
        ("a: [1\n]Second\n[2\n]3\n", Some((false, "Second"))),
        ("a: [1\n]Second one [2\n]", Some((false, "Second one"))),
    ] {
        let session = session(screen);
        let doubts = session.doubts(session.plain_reading());
        assert_eq!(doubts.first().map(|it| (it.is_left_out, &*it.line)), wanted, "{screen:?}");
    }
}

/// Every way to place two candidates around three reads, with and without prompts.
#[test]
#[ignore = "slow"]
fn no_run_passes_for_two_answers() {
    let pairs = [
        ["YES", "NO"],
        ["3", "4"],
        ["it is odd", "it is even"],
        ["prime", "not prime"],
        ["possible", "impossible"],
        ["5", "-5"],
        ["found it", ""],
    ];
    for [one, other] in pairs {
        let prefix = other.strip_suffix(one).unwrap_or(other);
        let mut texts = vec![String::new(), "n: ".into(), "Enter it\n".into()];
        for text in [one, other, prefix] {
            texts.extend(["", "\n", "\nn: ", "? "].map(|end| format!("{text}{end}")));
        }
        texts.sort();
        texts.dedup();
        let (count, known) = (texts.len(), [AnswerLines::default(), lines_of(&[one, other])]);
        for choice in 0..count.pow(4) {
            let [a, b, c, d] = [0, 1, 2, 3].map(|place| &texts[choice / count.pow(place) % count]);
            let screen = format!("{a}[1\n]{b}[2\n]{c}[]{d}");
            for session in known.iter().map(|lines| session_among(&screen, lines)) {
                assert!(!(passes(&session, one) && passes(&session, other)), "{screen:?}");
            }
        }
    }
}

#[test]
fn where_reads_cannot_be_watched_the_wording_decides() {
    for (output, answers) in [
        ("n: 2\nn: 4\nn: ", "2\n4\n"),
        ("Adder\nEnter a: Enter b: Sum: 3\n", "Sum: 3\n"),
        ("Enter a number\n3\n", "3\n"),
        ("3\nAgain? ", "3\n"),
        ("3\n4\n", "3\n4\n"),
    ] {
        let session = Session::new(b"1\n".into(), output.into(), None, &AnswerLines::default());
        assert_eq!(session.answers(session.plain_reading()), answers.as_bytes(), "{output:?}");
    }
}
