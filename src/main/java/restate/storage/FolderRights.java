package restate.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.permission.AclEntry;
import org.apache.hadoop.fs.permission.AclEntryScope;
import org.apache.hadoop.fs.permission.AclEntryType;
import org.apache.hadoop.fs.permission.AclUtil;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.error.Failure;
import restate.error.MissingRight;

/**
 * Rights on files that restate and the Hive server share, though they may be two users. The owner
 * of the table's folder is taken to be the server's user, since the server has created that folder.
 */
public final class FolderRights {
  private static final Logger LOG = LoggerFactory.getLogger(FolderRights.class);

  /** Fails if HDFS would not let this user write in the folder, or create it. */
  public static void checkMayWrite(Location folder) {
    if (!folder.exists()) {
      checkMayWrite(folder.parent());
    } else if (folder.attempt("look at", () -> hasAcls(folder))) {
      folder.perform("write in", () -> folder.fileSystem().access(folder.path(), FsAction.ALL));
    }
  }

  private record Grantee(AclEntryType type, @Nullable String name) {}

  private FolderRights() {}

  /** Creates one of restate's own folders. If HDFS forbids that, the failure says how to get it. */
  public static void makeOwnFolder(Location folder) {
    try {
      folder.makeFolder();
    } catch (Failure e) {
      MissingRight right = MissingRight.in(e).orElse(null);
      if (right == null || !right.access().equals("WRITE")) {
        throw e;
      }
      String advice = right.adviceToCreate(folder.path().toUri().getPath());
      throw new Failure(e.code(), "Cannot create " + folder + ". " + advice, e);
    }
  }

  /**
   * Gives files and folders the rights that they would have if the server had made them in the
   * table's folder. A rename keeps the rights of the old place, so they must be set.
   */
  public static void copyFrom(Location table, List<FileEntry> entries) {
    table.perform(
        "pass on the rights of",
        () -> {
          if (table.onDisk().isPresent()) {
            copyOnDisk(table.onDisk().get(), entries);
          } else if (hasAcls(table)) {
            copyAcl(table, entries);
          }
        });
  }

  /** Creates a folder below the table's, and any between, with the rights of {@link #copyFrom}. */
  public static void makeBelow(Location table, Location folder) {
    if (!folder.equals(table) && !folder.exists()) {
      makeBelow(table, folder.parent());
      folder.makeFolder();
      copyFrom(table, List.of(folder.statExisting()));
    }
  }

  public static boolean haveTwoOwners(Location one, Location other) {
    return !ObjectStore.holds(one)
        && one.attempt("look at", () -> !owner(one).equals(owner(other)));
  }

  private static String owner(Location location) throws IOException {
    return location.onDisk().isPresent()
        ? Files.getOwner(location.onDisk().get()).getName()
        : location.fileSystem().getFileStatus(location.path()).getOwner();
  }

  private static boolean hasAcls(Location location) throws IOException {
    return location.fileSystem().hasPathCapability(location.path(), CommonPathCapabilities.FS_ACLS);
  }

  private static void copyAcl(Location table, List<FileEntry> entries) throws IOException {
    FileSystem store = table.fileSystem();
    FileStatus model = store.getFileStatus(table.path());
    List<AclEntry> acl =
        AclUtil.getAclFromPermAndEntries(
            model.getPermission(),
            model.hasAcl() ? store.getAclStatus(table.path()).getEntries() : List.of());
    List<AclEntry> defaults =
        acl.stream().filter(entry -> entry.getScope() == AclEntryScope.DEFAULT).toList();
    for (FileEntry entry : entries) {
      org.apache.hadoop.fs.Path path = entry.location().path();
      FileStatus own = store.getFileStatus(path);
      FsAction most = entry.isFolder() ? FsAction.ALL : FsAction.READ_WRITE;
      List<AclEntry> wanted = inherited(defaults.isEmpty() ? acl : defaults, model, own, most);
      wanted.addAll(entry.isFolder() ? defaults : List.of());
      try {
        store.setAcl(path, wanted);
      } catch (IOException e) {
        LOG.debug("{} gets no ACL, and so gets the table's mode and group", path, e);
        FsPermission mode = model.getPermission();
        store.setPermission(
            path,
            new FsPermission(
                most, mode.getGroupAction().and(most), mode.getOtherAction().and(most)));
        if (!own.getGroup().equals(model.getGroup())) {
          store.setOwner(path, null, model.getGroup());
        }
      }
    }
  }

  /** Only the superuser can give a file away, so the table's owner and group get named entries. */
  private static List<AclEntry> inherited(
      List<AclEntry> source, FileStatus model, FileStatus own, FsAction most) {
    FsAction mask =
        source.stream()
            .filter(entry -> entry.getType() == AclEntryType.MASK)
            .map(AclEntry::getPermission)
            .findFirst()
            .orElse(FsAction.ALL);
    Map<Grantee, FsAction> granted = new LinkedHashMap<>();
    granted.put(new Grantee(AclEntryType.USER, null), most);
    granted.put(new Grantee(AclEntryType.GROUP, null), FsAction.NONE);
    for (AclEntry entry : source) {
      AclEntryType type = entry.getType();
      String name = entry.getName();
      FsAction rights = entry.getPermission().and(most);
      if (type == AclEntryType.USER && name == null) {
        name = unlessSame(model.getOwner(), own.getOwner());
      } else if (type == AclEntryType.GROUP && name == null) {
        name = unlessSame(model.getGroup(), own.getGroup());
        rights = rights.and(mask);
      } else if (type != AclEntryType.OTHER) {
        rights = rights.and(mask);
      }
      if (type != AclEntryType.MASK) {
        granted.merge(new Grantee(type, name), rights, FsAction::or);
      }
    }
    List<AclEntry> entries = new ArrayList<>();
    granted.forEach(
        (who, rights) -> entries.add(entry(AclEntryScope.ACCESS, who.type(), who.name(), rights)));
    return entries;
  }

  private static @Nullable String unlessSame(String name, String own) {
    return name.equals(own) ? null : name;
  }

  private static AclEntry entry(
      AclEntryScope scope, AclEntryType type, @Nullable String name, FsAction rights) {
    return new AclEntry.Builder()
        .setScope(scope)
        .setType(type)
        .setName(name)
        .setPermission(rights)
        .build();
  }

  /** Java cannot set ACLs on a disk, so two users share a table there through its group or mode. */
  private static void copyOnDisk(Path table, List<FileEntry> entries) throws IOException {
    PosixFileAttributes model = Files.readAttributes(table, PosixFileAttributes.class);
    for (FileEntry entry : entries) {
      PosixFileAttributeView own =
          Files.getFileAttributeView(
              entry.location().onDisk().orElseThrow(), PosixFileAttributeView.class);
      if (own.getOwner().equals(model.owner())) {
        return;
      }
      Set<PosixFilePermission> mode = new HashSet<>(model.permissions());
      mode.removeIf(right -> !entry.isFolder() && right.name().endsWith("EXECUTE"));
      try {
        own.setPermissions(mode);
        own.setGroup(model.group());
      } catch (IOException e) {
        LOG.debug("{} does not get the table's mode and group", entry.location(), e);
      }
    }
  }
}
