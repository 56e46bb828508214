<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Platform\Probe;

use Storehand\Companion\Model\Platform\Reading;

class Php implements ProbeInterface
{
    public function probe(Reading $reading): void
    {
        $reading->product = 'php';
        $reading->version = PHP_MAJOR_VERSION . '.' . PHP_MINOR_VERSION . '.' . PHP_RELEASE_VERSION;
        $reading->facts = [
            'memory_limit' => ini_get('memory_limit'),
            'max_execution_seconds' => ini_get('max_execution_time'),
            'xdebug' => extension_loaded('xdebug'),
            'opcache' => filter_var(ini_get('opcache.enable'), FILTER_VALIDATE_BOOL),
        ];
        // With restrict_api set, asking raises a warning, which Magento turns into an exception.
        $mayAsk = function_exists('opcache_get_status') && !ini_get('opcache.restrict_api');
        if ($mayAsk && $status = opcache_get_status(false)) {
            $reading->facts += [
                'opcache_full' => $status['cache_full'],
                'opcache_free_bytes' => $status['memory_usage']['free_memory'],
                'opcache_hit_percent' => round($status['opcache_statistics']['opcache_hit_rate'], 1),
                'opcache_checks_files' => filter_var(ini_get('opcache.validate_timestamps'), FILTER_VALIDATE_BOOL),
            ];
        }
    }
}
