"""Known failures: real defects of a library, listed so that they are reported apart."""
