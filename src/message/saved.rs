//! Reading a saved .eml file back into a message.
