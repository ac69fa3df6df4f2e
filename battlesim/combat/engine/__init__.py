"""The mechanics of a fight. The build compiles every module here."""
