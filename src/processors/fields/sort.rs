use crate::processors::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Options {
    /// The list to sort.
    field: FieldPath,
    /// `asc` (the default) or `desc`.
    order: Option<String>,
    /// Where the result goes; by default, into `field`.
    target_field: Option<FieldPath>,
}

struct Sort {
    field: FieldPath,
    target: FieldPath,
    descending: bool,
}

fn build(Options { field, order, target_field }: Options, _: &mut Env<'_>) -> Result<Sort, Error> {
    let descending = match order.as_deref() {
        None | Some("asc") => false,
        Some("desc") => true,
        Some(other) => {
            return Err(Error::in_option(
                "order",
                format!("Sort direction [{other}] not recognized. Valid values are: [asc, desc]"),
            ));
        }
    };
    Ok(Sort { target: target_field.unwrap_or_else(|| field.clone()), field, descending })
}

impl Processor for Sort {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let field = self.field.path();
        let mut items: Vec<Value<'a>> = match doc.require(field)? {
            Value::List(list) => doc.arena().reserve(2 * size_of_val(list.cells())).map(|()| list.iter().collect())?,
            Value::Null => return Err(failure!(ILLEGAL_ARGUMENT, "field [{field}] is null, cannot sort.")),
            other => return Err(wrong_type(field, other, "java.util.List")),
        };
        if let Some(&[left, right]) = items.array_windows().find(|[left, right]| left.natural_order(*right).is_none()) {
            return Err(if left.is_null() || right.is_null() {
                failure!(NULL_POINTER, "field [{field}] has a null item, cannot sort.")
            } else {
                failure!(CLASS_CAST, "class {} cannot be cast to class {}", left.class_name(), right.class_name())
            });
        }
        items.sort_by(|left, right| {
            let order = left.natural_order(*right).unwrap_or(std::cmp::Ordering::Equal);
            if self.descending { order.reverse() } else { order }
        });
        doc.set(&self.target, List::of(doc.arena(), items))?;
        Ok(Flow::Continue)
    }
}

pub fn spec() -> Spec {
    Spec::new("sort", build).doc("Sorts a list whose items are all of one type.").example(Example {
        title: "Largest first",
        options: r#"{"field": "sizes", "order": "desc"}"#,
        input: r#"{"sizes": [9, 120, 33]}"#,
        expect: Ok(r#"{"sizes": [120, 33, 9]}"#),
    })
}
