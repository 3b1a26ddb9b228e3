package restate.read.task;

import java.util.Optional;
import restate.config.Address;
import restate.model.MaskKey;
import restate.storage.Location;
import restate.storage.Storage;

/**
 * Work for another machine. A task and its result travel as JSON. It may run more than once, even
 * at the same time, so each attempt writes only new files, and the client takes those of one
 * attempt.
 */
public interface Task<R> {
  /**
   * What an attempt has at hand.
   *
   * @param folder a folder that is this attempt's alone
   * @param alive to be called now and then, so that the attempt is not taken for dead
   */
  record Context(Storage storage, Location folder, Optional<MaskKey> maskKey, Runnable alive) {
    Location open(String uri) {
      return storage.open(Address.ofUri(uri));
    }
  }

  R run(Context context);
}
