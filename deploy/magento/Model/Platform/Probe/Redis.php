<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Platform\Probe;

use Storehand\Companion\Model\Platform\Reading;

/**
 * Asks a Redis or Valkey server about itself, for the probes of the caches and the sessions.
 */
class Redis
{
    /** @param array<string, mixed> $options as env.php has them */
    public function read(array $options, Reading $reading): void
    {
        $reading->product = 'redis';
        $host = $options['server'] ?? $options['host'] ?? null;
        // With Sentinel, the addresses are not those of the server that holds the data.
        if (!$host || !empty($options['sentinel_master']) || !class_exists(\Credis_Client::class)) {
            $reading->probed = false;
            return;
        }
        $password = ($options['password'] ?? '') ?: null;
        $username = ($options['username'] ?? '') ?: null;
        $port = (int) ($options['port'] ?? 6379);
        $client = new \Credis_Client($host, $port, ProbeInterface::SECONDS, '', 0, $password, $username);
        $client->setMaxConnectRetries(0)->setReadTimeout(ProbeInterface::SECONDS);
        try {
            $info = $client->info();
        } finally {
            $client->close(true);
        }
        if (!isset($info['redis_version'])) {
            throw new \RuntimeException('The server did not answer INFO.');
        }
        $reading->product = isset($info['valkey_version']) ? 'valkey' : 'redis';
        $reading->version = (string) ($info['valkey_version'] ?? $info['redis_version']);
        $reading->facts += [
            'uptime_seconds' => $info['uptime_in_seconds'] ?? null,
            'connections' => $info['connected_clients'] ?? null,
            'used_bytes' => $info['used_memory'] ?? null,
            'max_bytes' => ($info['maxmemory'] ?? 0) ?: null,
            'eviction_policy' => $info['maxmemory_policy'] ?? null,
            'evicted_keys' => $info['evicted_keys'] ?? null,
        ];
    }
}
