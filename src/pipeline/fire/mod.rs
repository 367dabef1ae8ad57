//! Arming, widening and disarming a fire.
