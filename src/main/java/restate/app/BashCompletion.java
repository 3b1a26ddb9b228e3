package restate.app;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.AutoComplete;
import restate.cli.Restate;

/** Writes the bash completion script to the file named by its one argument. The build runs it. */
public final class BashCompletion {
  private BashCompletion() {}

  public static void main(String[] args) throws IOException {
    Restate restate = Main.newRestate(Main.silentProcess(Path.of("")));
    Files.writeString(Path.of(args[0]), AutoComplete.bash("restate", restate.parser()));
  }
}
