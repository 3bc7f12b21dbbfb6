//! Environment variables.

use std::sync::Arc;

type Variable = (Vec<u8>, Vec<u8>);

/// A process's environment, in the order of setting. Clones share it until one is changed.
#[derive(Clone, Debug, Default)]
pub struct Environment(Arc<Vec<Arc<Variable>>>);

impl Environment {
    /// The value of `name`.
    pub fn get(&self, name: impl AsRef<[u8]>) -> Option<&[u8]> {
        self.iter().find(|variable| variable.0 == name.as_ref()).map(|variable| variable.1)
    }

    /// Adds or replaces a variable.
    pub fn set(&mut self, name: impl AsRef<[u8]>, value: impl Into<Vec<u8>>) {
        let variables = Arc::make_mut(&mut self.0);
        let new = Arc::new((name.as_ref().to_vec(), value.into()));
        match variables.iter_mut().find(|variable| variable.0 == new.0) {
            Some(variable) => *variable = new,
            None => variables.push(new),
        }
    }

    /// Removes a variable, if it is set.
    pub fn remove(&mut self, name: impl AsRef<[u8]>) {
        Arc::make_mut(&mut self.0).retain(|variable| variable.0 != name.as_ref());
    }

    /// The names and values.
    pub fn iter(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.0.iter().map(|variable| (&variable.0[..], &variable.1[..]))
    }
}

/// The names must be distinct.
impl FromIterator<Variable> for Environment {
    fn from_iter<I: IntoIterator<Item = Variable>>(variables: I) -> Self {
        Self(Arc::new(variables.into_iter().map(Arc::new).collect()))
    }
}
