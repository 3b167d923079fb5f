//! What bytecode must preserve of the source: the order of evaluation, and where a failure arose.

use crate::document::{Arena, Constant, Document, Map, Metadata};
use crate::java::time::ZonedDateTime;
use crate::painless::Query;

/// The text of the script's value, or else its failure and the source from the place of that failure on.
fn run(source: &str) -> String {
    let (query, arena) = (Query::compile(source, Constant::Null).expect(source), Arena::default());
    let doc = Document::new(Map::new(&arena), &Metadata::default(), ZonedDateTime::now_utc()).unwrap();
    query.evaluate(&doc).map_or_else(
        |failure| {
            let offset = failure.to_error().detail("position").unwrap()["offset"].as_u64().unwrap();
            format!("{} at {}", failure.root_cause().exception().simple_name(), &source[offset as usize..])
        },
        |value| value.to_string(),
    )
}

#[test]
fn an_operand_keeps_the_value_that_it_had_when_it_was_read() {
    assert_eq!(run("int i = 1; return i + i++ * i"), "3");
    assert_eq!(run("int i = 1; i += (i = 5); return i"), "6");
    assert_eq!(run("int i = 1; i = i++; return i"), "1");
    assert_eq!(run("def l = [0, 0]; int i = 0; l[i] = ++i; return l"), "[1, 0]");
    assert_eq!(run("def x = 1; x = [x, x]; x = ['k': x]; x = null ?: x; return x"), "{k=[1, 1]}");
    assert_eq!(run("String s = 'a'; for (int i; i < 2; i++) { s = s + '-' + s } return s"), "a-a-a-a");
}

#[test]
fn a_failure_leaves_the_variable_as_it_was() {
    for assignment in
        ["x = [2, 1 / zero]", "x = (int) text.trim()", "x = text.nothing() ?: 2", "x = x + 'b' + 1 / zero"]
    {
        let attempt = format!("try {{ {assignment} }} catch (Exception e) {{}}");
        assert_eq!(run(&format!("def x = 'a', text = 'b'; int zero; for (def turn : [1]) {{ {attempt} }} x")), "a");
    }
}

#[test]
fn a_method_is_looked_for_before_its_arguments_are_evaluated() {
    assert_eq!(run("def x; int i; try { x.add(i++) } catch (Exception e) {} return i"), "0");
    assert_eq!(run("def x; int i; x?.add(i++); return i"), "0");
}

#[test]
fn a_catch_covers_its_try_block_and_nothing_else() {
    let inner = "try { throw new IllegalStateException() } catch (IllegalStateException e) { 1 / zero } \
                 catch (ArithmeticException e) { 'sibling' }";
    assert_eq!(run(&format!("int zero; try {{ {inner} }} catch (ArithmeticException e) {{ 'outer' }}")), "outer");
    assert_eq!(run("int n; try { for (def x : [1, 0, 1]) { n += 1 / x } } catch (Exception e) { n += 10 } n"), "11");
    assert_eq!(run("int n; for (def x : [1, 0, 1]) { try { n += 1 / x } catch (Exception e) { continue } } n"), "2");
}

#[test]
fn a_failure_is_reported_where_it_arose() {
    assert_eq!(run("def x = [:]; return x.a.b.c"), "NullPointerException at .b.c");
    assert_eq!(run("int f(def s) { s.size() } return f('a')"), "IllegalArgumentException at .size() } return f('a')");
    assert_eq!(run("def x; try { x.a() } catch (Exception e) {} return x.b()"), "NullPointerException at .b()");
    assert_eq!(run("int i; while (true) { i++ }"), "PainlessError at while (true) { i++ }");
}

#[test]
fn a_loop_may_take_one_turn_less_than_the_limit() {
    assert_eq!(run("int i; while (i < 999999) { i++ } return i"), "999999");
    assert!(run("int i; while (i < 1000000) { i++ } return i").starts_with("PainlessError"));
}

#[test]
fn the_longest_script_has_enough_registers() {
    let call = format!("String.valueOf(1{})", "+1".repeat(100));
    let arguments = vec![call.as_str(); 290].join(",");
    assert_eq!(run(&format!("[{arguments}].size()")), "290");
    let variables = Vec::from_iter((0..9000).map(|index| format!("v{index}"))).join(",");
    assert_eq!(run(&format!("int {variables}; v8999++; return v0 + v8999")), "1");
}

#[test]
fn a_large_frame_counts_against_the_stack_while_it_runs() {
    let variables = Vec::from_iter((0..9000).map(|index| format!("v{index}"))).join(",");
    let descend = format!("int descend(int levels) {{ int {variables}; levels == 0 ? 1 : descend(levels - 1) }}");
    assert_eq!(run(&format!("{descend} return descend(10) + descend(10) + descend(10)")), "3");
    assert!(run(&format!("{descend} return descend(30)")).starts_with("StackOverflowError"));
}
