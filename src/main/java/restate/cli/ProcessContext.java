package restate.cli;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import restate.report.Progress;

/** Everything that a command takes from its process. */
public record ProcessContext(
    Map<String, String> environment,
    Path workingFolder,
    PrintWriter out,
    PrintWriter err,
    Clock clock,
    Progress progress) {}
