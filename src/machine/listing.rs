//! Templates as text for people.
