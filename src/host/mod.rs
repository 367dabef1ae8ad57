//! One small file per agent host: payload to call, verdict to reply.
