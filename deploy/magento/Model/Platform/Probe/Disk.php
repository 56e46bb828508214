<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Platform\Probe;

use Magento\Framework\App\Filesystem\DirectoryList;
use Storehand\Companion\Model\Platform\Reading;

class Disk implements ProbeInterface
{
    public function __construct(private readonly DirectoryList $directories)
    {
    }

    public function probe(Reading $reading): void
    {
        $reading->product = 'files';
        // Hosts often disable these.
        $reading->probed = function_exists('disk_free_space') && function_exists('disk_total_space');
        foreach ($reading->probed ? [DirectoryList::VAR_DIR, DirectoryList::MEDIA] : [] as $code) {
            $path = $this->directories->getPath($code);
            if (is_dir($path)) {
                $reading->facts += [
                    "{$code}_free_bytes" => (int) disk_free_space($path),
                    "{$code}_total_bytes" => (int) disk_total_space($path),
                    "{$code}_writable" => is_writable($path),
                ];
            }
        }
    }
}
