package restate.commit.lock;

import com.fasterxml.jackson.databind.node.ObjectNode;
import restate.storage.FileEntry;
import restate.storage.FileWrites;
import restate.storage.Json;
import restate.storage.Location;
import restate.storage.ObjectStore;

/** How a lease's file shows that its holder is alive, and that the holder has let go. */
enum LeaseFiles {
  /** A heartbeat sets the file's modification time, and a release sets it to zero. */
  BY_TIME {
    @Override
    void checkExclusive(Location file, LockHolder holder) {}

    @Override
    void beat(Location file, LockHolder holder, long time) {
      FileWrites.setModified(file, time);
    }

    @Override
    void release(Location file) {
      FileWrites.setModified(file, 0);
    }

    @Override
    boolean isReleased(FileEntry file) {
      return file.modified() == 0;
    }

    @Override
    void delete(Location file) {
      file.delete();
    }
  },

  /**
   * For S3, where a time cannot be set. A heartbeat puts other bytes, which changes the etag, and a
   * release puts none. These puts need no condition: a late one from a former holder brings back a
   * file with a lower number, which counts for nothing.
   */
  BY_CONTENT {
    @Override
    void checkExclusive(Location file, LockHolder holder) {
      ObjectStore.checkRefusesSecondPut(file, Json.bytes(holder));
    }

    @Override
    void beat(Location file, LockHolder holder, long time) {
      FileWrites.replace(
          file, Json.bytes(Json.MAPPER.<ObjectNode>valueToTree(holder).put("heartbeat", time)));
    }

    @Override
    void release(Location file) {
      FileWrites.replace(file, new byte[0]);
    }

    @Override
    boolean isReleased(FileEntry file) {
      return file.size() == 0;
    }

    @Override
    void delete(Location file) {
      ObjectStore.deleteObject(file);
    }
  };

  static LeaseFiles in(Location folder) {
    return ObjectStore.holds(folder) ? BY_CONTENT : BY_TIME;
  }

  /** Fails if the store would have let a rival create this file too. */
  abstract void checkExclusive(Location file, LockHolder holder);

  abstract void beat(Location file, LockHolder holder, long time);

  abstract void release(Location file);

  abstract boolean isReleased(FileEntry file);

  abstract void delete(Location file);
}
