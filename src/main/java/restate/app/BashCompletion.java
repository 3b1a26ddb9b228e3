package restate.app;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import picocli.AutoComplete;
import restate.cli.ProcessContext;
import restate.cli.Restate;

/** Writes the bash completion script to the file named by its one argument. The build runs it. */
public final class BashCompletion {
  private BashCompletion() {}

  public static void main(String[] args) throws IOException {
    PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
    Restate restate =
        new Restate(
            new ProcessContext(
                Map.of(), Path.of(""), nowhere, nowhere, Clock.systemUTC(), (step, subject) -> {}),
            InstalledExtensions.ALL,
            InstalledTables.all());
    Files.writeString(Path.of(args[0]), AutoComplete.bash("restate", restate.parser()));
  }
}
