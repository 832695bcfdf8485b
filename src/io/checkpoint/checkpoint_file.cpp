#include "io/checkpoint/checkpoint_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "text/fingerprint.hpp"

namespace hopfit {
namespace {

/// Its digit goes up whenever the result of some batch changes.
constexpr std::string_view kCheckpointSignature = "hopfit checkpoint 2\n";
/// What a crash of the whole host can lose. Syncing more often would slow short runs.
constexpr std::chrono::seconds kSyncInterval{30};
constexpr std::size_t kMostWaitingBytes = std::size_t{256} << 20;
/// A snapshot is stored as this batch of a job of its own, and the last one counts.
constexpr std::uint64_t kSnapshotBatch = ~std::uint64_t{0};

std::uint64_t record_checksum(std::span<const std::byte> bytes, std::uint64_t seed = 0) {
  return hash_bytes(bytes.data(), bytes.size(), seed);
}

struct RecordHead {
  std::uint64_t job = 0;
  std::uint64_t batch = 0;
  std::uint64_t size = 0;
  std::uint64_t sum = 0;

  std::uint64_t expected_sum(std::span<const std::byte> body) const {
    return record_checksum(body, record_checksum(to_bytes(job, batch, size)));
  }
};

struct StoredRecord {
  RecordHead head;
  Bytes body;
};

std::optional<StoredRecord> read_stored_record(const BinaryFile& file, std::uint64_t offset,
                                               std::uint64_t file_size) {
  if (file_size < offset + sizeof(RecordHead)) return {};
  StoredRecord record{from_bytes<RecordHead>(file.read(offset, sizeof(RecordHead))), {}};
  offset += sizeof(RecordHead);
  if (record.head.size > file_size - offset) return {};
  record.body = file.read(offset, record.head.size);
  if (record.head.sum != record.head.expected_sum(record.body)) return {};
  return record;
}

Bytes encode_identity(const RunIdentity& identity) {
  ByteWriter writer;
  for (const auto& [name, value] : identity) writer(name, value);
  return writer.take();
}

RunIdentity decode_identity(std::span<const std::byte> bytes) {
  RunIdentity identity;
  for (ByteReader reader(bytes); !reader.done();) {
    std::string name;
    reader(name);
    reader(identity[name]);
  }
  return identity;
}

template <class Error = InputError>
[[noreturn]] void refuse_resume(const std::filesystem::path& path, std::string_view reason) {
  throw Error(fmt::format("cannot resume from {}: {}. To start afresh, give --force without --resume",
                          path.string(), reason));
}

}  // namespace

std::string list_changes(RunIdentity before, RunIdentity now) {
  for (const auto& entry : before) now.try_emplace(entry.first);
  std::string changes;
  for (const auto& [name, value] : now) {
    if (before[name] != value) changes += (changes.empty() ? "" : " and ") + name;
  }
  return changes.empty() ? "" : changes + " changed";
}

CheckpointFile::CheckpointFile(std::filesystem::path path, RunIdentity identity, std::chrono::seconds delay)
    : path_(std::move(path)),
      identity_(std::move(identity)),
      file_due_(std::chrono::steady_clock::now() + delay),
      most_waiting_bytes_(delay == kUntilStopped ? SIZE_MAX : kMostWaitingBytes) {
  if (std::filesystem::exists(path_)) read_records();
}

void CheckpointFile::read_records() {
  BinaryFile file(path_, BinaryFile::Mode::kUpdate);
  if (!file.try_lock())
    throw InputError(
        fmt::format("another run is using {}; wait for it, or name another output", path_.string()));
  const std::uint64_t size = file.size();
  end_ = kCheckpointSignature.size();
  if (size < end_) return;
  const Bytes signature = file.read(0, end_);
  const auto expected = std::as_bytes(std::span(kCheckpointSignature));
  const std::size_t digit = end_ - 2;
  if (!std::ranges::equal(std::span(signature).first(digit), expected.first(digit)) ||
      signature[digit] > expected[digit] || signature.back() != expected.back()) {
    refuse_resume(path_, "it is not a checkpoint of this version of hopfit");
  }
  const auto first = read_stored_record(file, end_, size);
  if (!first || first->head.job != 0 || first->head.batch != 0) return;
  RunIdentity before = decode_identity(first->body);
  RunIdentity now = identity_;
  if (before[kCommandKey] != now[kCommandKey]) {
    throw InputError(fmt::format(
        "{} is the checkpoint of another command; finish that run, remove the file, or name another output",
        path_.string()));
  }
  is_outdated_ = signature[digit] != expected[digit] || before[kVersionKey] != now[kVersionKey];
  if (is_outdated_) {  // only what both versions record can be compared
    before.erase(kVersionKey);
    std::erase_if(now, [&](const auto& entry) { return !before.contains(entry.first); });
    std::erase_if(before, [&](const auto& entry) { return !now.contains(entry.first); });
  }
  if (const std::string changes = list_changes(before, now); !changes.empty())
    refuse_resume<ChangedRun>(path_, changes);
  if (is_outdated_) return;

  end_ += sizeof(RecordHead) + first->head.size;
  while (const auto record = read_stored_record(file, end_, size)) {
    saved_[{record->head.job, record->head.batch}] = {end_ + sizeof(RecordHead), record->head.size};
    end_ += sizeof(RecordHead) + record->head.size;
  }
  file.resize(end_);
  file_ = std::move(file);
}

void CheckpointFile::begin(const BatchJob& job) {
  std::vector<double> costs(job.batch_count());
  for (std::size_t batch = 0; batch < costs.size(); ++batch) costs[batch] = job.cost(batch);
  job_ = record_checksum(to_bytes(job_, std::string(job.kind()), costs));
}

Bytes CheckpointFile::load(std::size_t batch) const {
  const Extent extent = saved_.at({job_, batch});
  return file_.value().read(extent.offset, extent.size);
}

void CheckpointFile::save(std::size_t batch, std::span<const std::byte> result) {
  store(job_, batch, result);
}

std::optional<Bytes> CheckpointFile::load_snapshot(std::uint64_t id) const {
  const auto found = saved_.find({id, kSnapshotBatch});
  if (found == saved_.end()) return {};
  return file_.value().read(found->second.offset, found->second.size);
}

void CheckpointFile::save_snapshot(std::uint64_t id, std::span<const std::byte> state) {
  store(id, kSnapshotBatch, state);
}

void CheckpointFile::store(std::uint64_t job, std::uint64_t batch, std::span<const std::byte> body) {
  const std::lock_guard lock(mutex_);
  waiting_bytes_ += body.size();
  if (!file_ && std::chrono::steady_clock::now() < file_due_ && waiting_bytes_ < most_waiting_bytes_)
    return waiting_.push_back({job, batch, {body.begin(), body.end()}});
  if (!file_) create();
  append(job, batch, body);
  if (std::chrono::steady_clock::now() - synced_ < kSyncInterval) return;
  file_.value().sync();
  synced_ = std::chrono::steady_clock::now();
}

void CheckpointFile::secure() {
  const std::lock_guard lock(mutex_);
  if (!file_) create();
  file_.value().sync();
}

void CheckpointFile::create() {
  std::error_code ignored;  // making the file reports it
  std::filesystem::create_directory(path_.parent_path(), ignored);
  std::filesystem::remove(path_, ignored);  // another run may have it open
  file_.emplace(path_, BinaryFile::Mode::kCreate).try_lock();
  file_->write(0, std::as_bytes(std::span(kCheckpointSignature)));
  end_ = kCheckpointSignature.size();
  append(0, 0, encode_identity(identity_));
  for (const WaitingRecord& record : std::exchange(waiting_, {}))
    append(record.job, record.batch, record.body);
}

void CheckpointFile::append(std::uint64_t job, std::uint64_t batch, std::span<const std::byte> body) {
  RecordHead head{job, batch, body.size()};
  head.sum = head.expected_sum(body);
  file_.value().write(end_, to_bytes(head));
  file_.value().write(end_ + sizeof head, body);
  end_ += sizeof head + body.size();
}

}  // namespace hopfit
