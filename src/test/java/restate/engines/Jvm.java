package restate.engines;

import com.google.common.base.Splitter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import restate.testing.ChildProcess;

/** Starts a Java server for small data. */
final class Jvm {
  private Jvm() {}

  static ChildProcess start(Path folder, List<String> arguments) {
    List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
    command.addAll(Splitter.on(' ').omitEmptyStrings().splitToList(ChildProcess.QUICK_START));
    command.addAll(List.of("-Xmx2g", "-Dfile.encoding=UTF-8"));
    command.addAll(arguments);
    ChildProcess server = new ChildProcess(folder, Map.of("LC_ALL", "C.UTF-8"), command);
    Runtime.getRuntime().addShutdownHook(new Thread(server::close));
    return server;
  }
}
