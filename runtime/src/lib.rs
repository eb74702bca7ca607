//! What cargo errframe run links into a program to follow its failures.
