package restate.config;

import java.util.Optional;

/** The command-line flags that override the configuration file. */
public record CommandLineOverrides(
    Optional<String> config,
    Optional<String> url,
    Optional<String> table,
    Optional<String> landing,
    Optional<String> state,
    Optional<String> eventTime,
    Optional<String> route,
    Optional<String> readOn,
    Optional<String> maxRejects) {}
