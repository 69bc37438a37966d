#include "session.hpp"

using tilepod::from_python::refusal_of;
using tilepod::from_python::Session;

extern "C" const char* open_session(HcclComm comm, aclrtStream stream, Session** session) {
  return refusal_of([&] { *session = new Session(comm, stream); });
}

/// Once no rank reads this one's window any more.
extern "C" const char* close_session(Session* session, aclrtStream stream) {
  return refusal_of([&] { std::unique_ptr<Session>(session)->team_on(stream).barrier(); });
}
