//! Schemas plain enough for every client: one `type`, no `$ref`, no unions, no `format`.

use serde_json::{Map, Value, json};

use crate::schema::{Field, MAX_ITEMS, Shape};

pub fn json_schema(fields: &[Field]) -> Map<String, Value> {
    let property = |field: &Field| {
        let mut schema = of(&field.shape);
        if !field.help.is_empty() {
            schema["description"] = field.help.into();
        }
        (field.name.to_owned(), schema)
    };
    let mut schema = Map::new();
    schema.insert("type".to_owned(), "object".into());
    schema.insert("properties".to_owned(), fields.iter().map(property).collect());
    let required: Vec<&str> = fields.iter().filter(|field| field.required).map(|field| field.name).collect();
    if !required.is_empty() {
        schema.insert("required".to_owned(), required.into());
    }
    schema
}

fn of(shape: &Shape) -> Value {
    match shape {
        Shape::Text | Shape::AnyText | Shape::Key | Shape::Verbatim | Shape::NewId | Shape::Time => {
            json!({"type": "string"})
        }
        Shape::Flag => json!({"type": "boolean"}),
        Shape::Integer { min, max } if *max < u32::MAX.into() => {
            json!({"type": "integer", "minimum": min, "maximum": max})
        }
        Shape::Integer { min, .. } => json!({"type": "integer", "minimum": min}),
        Shape::Choice { words, .. } => json!({"type": "string", "enum": words}),
        Shape::List { item, max, .. } if *max < MAX_ITEMS => {
            json!({"type": "array", "items": of(item), "maxItems": max})
        }
        Shape::List { item, .. } => json!({"type": "array", "items": of(item)}),
        Shape::Object(fields) => json_schema(fields).into(),
    }
}
