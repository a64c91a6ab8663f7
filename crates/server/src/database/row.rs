//! The values that both databases hold, and their way to and from Rust's types.

use crate::problem::{Problem, Result};
use crate::values::Time;

#[derive(Debug)]
pub enum Value {
    Null,
    Integer(i64),
    Text(String),
    Bytes(Vec<u8>),
}

macro_rules! params {
    ($($value:expr),* $(,)?) => { &[$($crate::database::Value::from($value)),*] };
}
pub(crate) use params;

pub trait FromValue: Sized {
    fn from_value(value: Value) -> Option<Self>;
}

macro_rules! conversions {
    ($($type:ty: $variant:ident, $to:expr, $from:expr;)*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant($to(value))
            }
        }

        impl FromValue for $type {
            fn from_value(value: Value) -> Option<Self> {
                if let Value::$variant(inner) = value { $from(inner) } else { None }
            }
        }
    )*};
}

conversions! {
    i64: Integer, i64::from, Some;
    u32: Integer, i64::from, |number| u32::try_from(number).ok();
    u16: Integer, i64::from, |number| u16::try_from(number).ok();
    Time: Integer, Time::unix_s, |seconds| Some(Time::from_unix_s(seconds));
    String: Text, String::from, Some;
    Vec<u8>: Bytes, Vec::from, Some;
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<&String> for Value {
    fn from(text: &String) -> Self {
        Self::Text(text.clone())
    }
}

impl<T: Into<Self>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: FromValue> FromValue for Option<T> {
    fn from_value(value: Value) -> Option<Self> {
        if let Value::Null = value { Some(None) } else { T::from_value(value).map(Some) }
    }
}

pub trait FromRow: Sized {
    fn from_row(row: Vec<Value>) -> Result<Self>;
}

impl FromRow for Vec<Value> {
    fn from_row(row: Vec<Value>) -> Result<Self> {
        Ok(row)
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: FromValue, $($rest: FromValue),*> FromRow for ($first, $($rest),*) {
            fn from_row(row: Vec<Value>) -> Result<Self> {
                let mut values = row.into_iter();
                let mut parse = || {
                    Some(($first::from_value(values.next()?)?, $($rest::from_value(values.next()?)?),*))
                };
                parse().ok_or_else(|| Problem::internal("a stored row has the wrong types"))
            }
        }
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J);
