//! Nothing that a person made is lost, and no check passes unmade.

mod blame;
mod only_copies;
mod random_days;
mod saves;
mod unchecked;
