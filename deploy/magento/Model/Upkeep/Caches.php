<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Upkeep;

use Magento\Framework\App\Cache\Manager;
use Magento\Framework\App\Cache\TypeListInterface;
use Magento\Framework\App\Cache\Type\Config;
use Magento\Framework\Exception\FileSystemException;
use Magento\Framework\Exception\InputException;
use Magento\Framework\Exception\LocalizedException;
use Storehand\Companion\Api\CachesInterface;
use Storehand\Companion\Api\Data\Upkeep\CacheType;
use Storehand\Companion\Model\FinerRights;

class Caches implements CachesInterface
{
    public function __construct(
        private readonly TypeListInterface $types,
        private readonly Manager $manager,
        private readonly FinerRights $rights,
    ) {
    }

    public function getList(): array
    {
        $invalidated = $this->types->getInvalidated();
        $list = [];
        foreach ($this->types->getTypes() as $id => $type) {
            $label = (string) $type['cache_type'];
            $list[] = new CacheType($id, $label, (bool) $type['status'], isset($invalidated[$id]));
        }
        return $list;
    }

    public function clean(array $types): bool
    {
        $this->rights->insistOn('Magento_Backend::refresh_cache_type');
        $this->manager->clean($this->known($types));
        return true;
    }

    public function setState(array $types, bool $enabled): bool
    {
        $this->rights->insistOn('Magento_Backend::toggling_cache_type');
        $types = $this->known($types);
        if (!$enabled && in_array(Config::TYPE_IDENTIFIER, $types, true)) {
            throw new InputException(__('The configuration cache cannot be disabled through the API.'));
        }
        // A disabled type ignores cleaning, so it is emptied while it is on: before it goes, and once it is back.
        if (!$enabled) {
            $this->manager->clean($types);
        }
        try {
            $changed = $this->manager->setEnabled($types, $enabled);
        } catch (FileSystemException $error) {
            throw new LocalizedException(
                __('PHP may not write app/etc/env.php. Run bin/magento cache:enable or cache:disable instead.'),
                $error
            );
        }
        if ($enabled) {
            $this->manager->clean($changed);
        }
        return true;
    }

    /**
     * @param string[] $types
     * @return string[]
     */
    private function known(array $types): array
    {
        if ($unknown = array_diff($types, $this->manager->getAvailableTypes())) {
            throw new InputException(__('There is no cache type "%1".', reset($unknown)));
        }
        return array_unique($types);
    }
}
