//! `.mailmap`: the names that people would rather be shown under.

use crate::prelude::*;

/// A name and an address. Either may be empty.
type Person = [Vec<u8>; 2];

/// What to show for each person, who is in lower case. An empty name stands for any.
#[derive(Default)]
pub struct Mailmap(HashMap<Person, Person>);

fn person(text: &[u8]) -> Option<(&[u8], &[u8], &[u8])> {
    let (name, rest) = text.split_once_str("<")?;
    let (email, rest) = rest.split_once_str(">")?;
    Some((name.trim_ascii(), email, rest))
}

impl Repo {
    fn read_mailmap(&self) -> Result<Mailmap> {
        let own = self.top.as_ref().map(|top| self.read_control_file(&cat!(top, ".mailmap")));
        let named = self.config().get("mailmap.file").map(|file| self.read_optional(&self.work_path(file)));
        let mut map = Mailmap::default();
        for text in [own.transpose()?.flatten(), named.transpose()?.flatten()].into_iter().flatten() {
            for (name, email, rest) in text.lines().filter(|line| !line.starts_with(b"#")).filter_map(person) {
                let (old_name, old_email, email) =
                    person(rest).map_or((&b""[..], email, &b""[..]), |old| (old.0, old.1, email));
                let known = map.0.entry([old_name.to_ascii_lowercase(), old_email.to_ascii_lowercase()]).or_default();
                known
                    .iter_mut()
                    .zip([name, email])
                    .filter(|pair| !pair.1.is_empty())
                    .for_each(|(field, value)| *field = value.to_vec());
            }
        }
        Ok(map)
    }

    pub fn mapped(&self, mut who: Signature) -> Result<Signature> {
        let map = match self.mailmap.get() {
            Some(map) => map,
            None => self.read_mailmap().map(|map| self.mailmap.get_or_init(|| map))?,
        };
        let find = |name: &[u8]| map.0.get(&[name.to_ascii_lowercase(), who.email.to_ascii_lowercase()]);
        if let Some(right) = find(&who.name).or_else(|| find(b"")) {
            [&mut who.name, &mut who.email]
                .into_iter()
                .zip(right)
                .filter(|pair| !pair.1.is_empty())
                .for_each(|(field, value)| field.clone_from(value));
        }
        Ok(who)
    }
}
