//! `net.cidr_*`.

use std::net::IpAddr;

use ipnet::IpNet;
use regorus::Value;

use super::text;

fn network(value: &Value) -> Option<IpNet> {
    text(value)?.parse().ok()
}

pub fn is_valid(args: &[Value]) -> Option<Value> {
    Some(network(&args[0]).is_some().into())
}

pub fn contains(args: &[Value]) -> Option<Value> {
    let inner = network(&args[1]).or_else(|| Some(text(&args[1])?.parse::<IpAddr>().ok()?.into()))?;
    Some(network(&args[0])?.contains(&inner).into())
}

pub fn intersects(args: &[Value]) -> Option<Value> {
    let (one, other) = (network(&args[0])?, network(&args[1])?);
    Some((one.contains(&other) || other.contains(&one)).into())
}
