<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Config;

use Magento\Config\Model\Config\Structure;
use Magento\Config\Model\Config\StructureFactory;
use Magento\Framework\App\Area;
use Magento\Framework\App\State;
use Magento\Framework\Config\ScopeFactory;
use Magento\Framework\Event\Config as Events;

/**
 * Brings into a REST request what only the admin area loads: the configuration forms, and their observers.
 *
 * Switching the configuration scope, as bin/magento does, would swap the list of plugins under those that are running.
 */
class AdminArea
{
    private const CONFIG_EVENTS = '/^(admin_system_config_changed_|(core_)?config_data_)/';

    /** @var array<string, mixed>|null */
    private ?array $sections = null;
    private ?Structure $structure = null;

    public function __construct(
        private readonly State $state,
        private readonly ScopeFactory $scopes,
        private readonly Structure\DataFactory $declarations,
        private readonly Structure\Data $sharedDeclarations,
        private readonly StructureFactory $structures,
        private readonly Events\Reader $eventFiles,
        private readonly Events\Data $events,
    ) {
    }

    /** @return array<string, mixed> */
    public function sections(): array
    {
        return $this->sections ??= $this->declarations->create([
            'configScope' => $this->scopes->create(['defaultScope' => Area::AREA_ADMINHTML]),
            // Apart from the admin panel's, which plugins of that area may add to.
            'cacheId' => 'storehand_configuration_structure',
        ])->get('sections', []);
    }

    public function structure(): Structure
    {
        if ($this->structure === null) {
            // Source and backend models make structures of their own from the shared data.
            $this->sharedDeclarations->merge(['sections' => $this->sections()]);
            $this->structure = $this->structures->create();
        }
        return $this->structure;
    }

    public function save(callable $saving): void
    {
        $observers = $this->eventFiles->read(Area::AREA_ADMINHTML);
        $names = preg_grep(self::CONFIG_EVENTS, array_keys($observers));
        $this->events->merge(array_intersect_key($observers, array_flip($names)));
        $this->state->emulateAreaCode(Area::AREA_ADMINHTML, $saving);
    }
}
