// The collectives that only move bytes.
#include "session.hpp"
#include "tilepod/ops/collectives.hpp"

namespace ops = tilepod::ops;
using tilepod::from_python::refusal_of;
using tilepod::from_python::Session;

extern "C" const char* all_gather(Session* session, aclrtStream stream, const uint8_t* src, uint8_t* dst, int64_t bytes,
                                  ops::Algorithm algorithm, int ranks_per_server) {
  return refusal_of([&] {
    ops::all_gather(session->team_on(stream), src, dst, bytes, {algorithm, 0, ranks_per_server});
  });
}

extern "C" const char* broadcast(Session* session, aclrtStream stream, uint8_t* data, int64_t bytes, int root,
                                 ops::Algorithm algorithm, int ranks_per_server) {
  return refusal_of([&] {
    ops::broadcast(session->team_on(stream), data, data, bytes, root, {algorithm, 0, ranks_per_server});
  });
}

extern "C" const char* all_to_all_v(Session* session, aclrtStream stream, const uint8_t* src, const int64_t* sent,
                                    uint8_t* dst, const int64_t* received) {
  const ops::Team& team = session->team_on(stream);
  return refusal_of([&] {
    ops::all_to_all_v(team, src, {std::vector(sent, sent + team.size())}, dst,
                      {std::vector(received, received + team.size())});
  });
}
