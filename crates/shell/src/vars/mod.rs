//! Variables: their storage, and bash's rules for reading and assigning them.

mod array;
mod assign;
mod environment;
mod lookup;
mod name;
mod shared;
mod special;
mod table;

pub use array::{Assoc, Indexed, bucket_of};
pub use assign::Item;
pub use lookup::{Key, Reference};
pub(crate) use name::name;
pub use name::{Name, identifier_len, is_identifier, is_name_byte, is_name_start};
pub use special::{HASHED_BUCKETS, Random, VERSION};
pub use table::{Attrs, Value, Var, Vars};
