#pragma once

namespace crosscast::c_api {

/// Calls the caller's `release` when it is destroyed, but only if it has been armed. A call arms it
/// as its last step, so that one that fails takes nothing over.
class ReleaseCallback {
 public:
  ReleaseCallback() = default;
  ReleaseCallback(const ReleaseCallback&) = delete;
  ReleaseCallback& operator=(const ReleaseCallback&) = delete;
  ~ReleaseCallback() {
    if (release_ != nullptr) release_(context_);
  }

  void arm(void (*release)(void* context), void* context) noexcept {
    release_ = release;
    context_ = context;
  }

 private:
  void (*release_)(void* context) = nullptr;
  void* context_ = nullptr;
};

}  // namespace crosscast::c_api
