<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Platform\Probe;

use Magento\Framework\App\ResourceConnection;
use Storehand\Companion\Model\Platform\Reading;

class Database implements ProbeInterface
{
    public function __construct(private readonly ResourceConnection $database)
    {
    }

    public function probe(Reading $reading): void
    {
        $connection = $this->database->getConnection();
        $server = $connection->fetchRow(
            'SELECT VERSION() AS version, @@max_connections AS most, @@innodb_buffer_pool_size AS pool'
        );
        $reading->product = stripos($server['version'], 'mariadb') === false ? 'mysql' : 'mariadb';
        $reading->version = strtok($server['version'], '-');
        $status = $connection->fetchPairs(
            'SHOW GLOBAL STATUS WHERE Variable_name IN (?, ?, ?, ?)',
            ['Uptime', 'Threads_connected', 'Max_used_connections', 'Slow_queries']
        );
        $reading->facts = [
            'uptime_seconds' => $status['Uptime'] ?? null,
            'connections' => $status['Threads_connected'] ?? null,
            'peak_connections' => $status['Max_used_connections'] ?? null,
            'max_connections' => $server['most'],
            'slow_queries' => $status['Slow_queries'] ?? null,
            'buffer_pool_bytes' => $server['pool'],
        ];
    }
}
